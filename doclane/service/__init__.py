"""What callers ask of jobs, and the dispatch of jobs to the queues."""
