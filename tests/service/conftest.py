import pytest

from tests.support.deployment import Deployment
from tests.support.store_proxy import StoreProxy


@pytest.fixture
def proxied(tmp_path, s3):
    """A bucket that is reached through `.proxy`, with no process yet: call `serve`."""
    with StoreProxy(s3) as proxy:
        settings = {"AWS_ENDPOINT_URL": proxy.url, "sync_seconds": 60}
        with Deployment(tmp_path, s3, **settings) as deployment:
            deployment.proxy = proxy
            yield deployment
