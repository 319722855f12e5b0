"""The parts that every kind of process is built from, opened once from the settings."""

import threading
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx

from doclane import tracing
from doclane.callback.allow import check_urls
from doclane.callback.secret import signing_secret
from doclane.engines.inventory import Fingerprint
from doclane.jobs.backlog import Backlog
from doclane.jobs.files import STATE_FOLDER, Files
from doclane.jobs.records import Records
from doclane.jobs.running_quota import RunningQuota
from doclane.jobs.tenants import Tenants
from doclane.pool.parent import Limits
from doclane.service.queues import Queues
from doclane.settings import EngineSettings, ServiceSettings
from doclane.storage.base import Store
from doclane.storage.opening import open_store, require_conditional_writes
from doclane.storage.outage import retry_during_outage

STORE_WAIT_SECONDS = 10  # at start-up, for a store that is starting too


def open_state(settings: ServiceSettings) -> Store:
    return open_store(settings.state_store or f"{settings.store.rstrip('/')}/{STATE_FOLDER}")


class Service:
    """The stores, queues and tenants of one process."""

    def __init__(self, settings: ServiceSettings) -> None:
        self.settings = settings
        self.limits = Limits(settings.job_seconds, settings.job_memory_mb)
        self.tenants = Tenants(settings)
        self.engines = Fingerprint(EngineSettings.read())
        self.queues = Queues(settings)
        tracing.tracer()
        self.data = open_store(settings.store)
        self.state = open_state(settings)
        retry_during_outage(lambda: require_conditional_writes(self.state), STORE_WAIT_SECONDS, 0.5)
        self.files = Files(self.data, self.state, self.tenants)
        self.records = Records(self.state)
        self.http = httpx.Client(
            limits=httpx.Limits(max_connections=None, keepalive_expiry=2),
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),  # or they cross tenants
        )
        self.secrets: dict[str, str] = {}
        self.backlogs: dict[str, Backlog] = {}
        self.running_quotas: dict[str, RunningQuota] = {}
        for tenant in self.tenants:
            check_urls(tenant)
            self.secrets[tenant.name] = signing_secret(self.state, tenant)
            self.backlogs[tenant.name] = backlog = Backlog(self.records, tenant)
            if tenant.max_running:
                self.running_quotas[tenant.name] = RunningQuota(
                    self.state, backlog, tenant, tenant.max_running
                )
        self.draining = threading.Event()  # take nothing new
        self.stopping = threading.Event()  # hand back what is still running
