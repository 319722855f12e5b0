"""Run jobs: the Dramatiq actors, the AMQP intake, claims and the sweeper."""
