import os
import signal
import sys

import pytest

for name in [name for name in os.environ if name.startswith("DOCLANE_")]:
    if not name.startswith("DOCLANE_TEST_"):
        del os.environ[name]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# A shell starts background jobs with SIGINT ignored, which the tested processes would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """RabbitMQ is slow to start, so its tests stay together in one xdist worker."""
    for item in items:
        if "rabbitmq" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("rabbitmq"))


@pytest.fixture(autouse=True)
def forget_dialects():
    """A stand-in may get the port of an earlier one that refused a parameter."""
    if chat := sys.modules.get("doclane.engines.chat"):
        chat._dialects.clear()


@pytest.fixture(scope="session")
def rabbitmq(tmp_path_factory):
    from tests.support.servers import RabbitMQ

    with RabbitMQ(tmp_path_factory.mktemp("rabbitmq")) as server:
        yield server


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    from tests.support.servers import MinIO

    with MinIO(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def receiver():
    from tests.support.receiver import Receiver

    started = Receiver().start()
    yield started
    started.stop()


@pytest.fixture
def embedded(tmp_path):
    """A folder store with no process yet: call `serve`."""
    from tests.support.deployment import Deployment

    with Deployment(tmp_path) as deployment:
        yield deployment


@pytest.fixture
def cluster(tmp_path, s3, rabbitmq):
    """A bucket and queues with no process yet: call `serve`, `worker` and `sweeper`."""
    from tests.support.deployment import Deployment

    with Deployment(tmp_path, s3, rabbitmq, lease_seconds=3) as deployment:
        yield deployment


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """One running embedded service, as `.api`, for tests that leave it as it was."""
    from tests.support.deployment import Deployment

    # Patient, so that a busy machine does not turn results into 202s.
    with Deployment(tmp_path_factory.mktemp("shared"), sync_seconds=60) as deployment:
        deployment.api = deployment.serve()
        yield deployment
