import pytest

from tests.support.deployment import Deployment


@pytest.fixture(scope="session")
def keyed(tmp_path_factory):
    """A service with two tenants, of which only `acme` may name a URL, on this machine."""
    folder = tmp_path_factory.mktemp("keyed")
    (folder / "tenants.toml").write_text(
        '[tenants.acme]\nkeys = ["acme-key"]\nsource_allow = ["loopback"]\n'
        '[tenants.bolt]\nkeys = ["bolt-key"]\n'
    )
    with Deployment(folder, tenants_file=folder / "tenants.toml", sync_seconds=60) as deployment:
        deployment.api = api = deployment.serve()
        deployment.acme, deployment.bolt = api.client("acme-key"), api.client("bolt-key")
        yield deployment


@pytest.fixture
def website():
    """Serves one small PDF at any path, and notes what it is asked for."""
    from tests.dropin.files import pdf
    from tests.support.loopback import QuietHandler, serving

    class Handler(QuietHandler):
        def do_GET(self):
            asked.append(self.path)
            self.reply(200, pdf("Apples grow."))

    asked = []
    with serving(Handler) as server:
        yield server.url, asked
