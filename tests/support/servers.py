"""Real RabbitMQ and S3 servers, from the environment that `scripts/test` installs."""

import copy
import os
import secrets
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import boto3
import httpx
import pika

from tests.support.needs import missing
from tests.support.processes import Process, free_port, is_listening

# Not under a home folder, since PostgreSQL runs as `nobody` when the tests run as root.
SERVERS = Path(os.environ.get("DOCLANE_TEST_SERVERS", "/var/tmp/doclane-test-servers"))
SEARCH_PATH = os.pathsep.join(
    [
        str(SERVERS / "lib/rabbitmq/sbin"),
        str(SERVERS / "bin"),
        "/usr/lib/rabbitmq/bin",
        os.environ["PATH"],
    ]
)


def program(name):
    reason = f"{name} is not installed; scripts/test installs it if micromamba is on PATH"
    return shutil.which(name, path=SEARCH_PATH) or missing(reason)


class RabbitMQ(Process):
    def __init__(self, folder):
        self.port, epmd_port = free_port(), free_port()
        self.url = f"amqp://guest:guest@127.0.0.1:{self.port}/%2F"
        (folder / "rabbitmq.conf").write_text(f"listeners.tcp.1 = 127.0.0.1:{self.port}\n")
        (folder / "plugins").write_text("[].")
        env = {
            "PATH": SEARCH_PATH,
            "HOME": folder,
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": epmd_port,
            "ERL_AFLAGS": "-kernel inet_dist_use_interface {127,0,0,1}",
            "RABBITMQ_NODENAME": f"r{self.port}@localhost",
            "RABBITMQ_DIST_PORT": free_port(),
            "RABBITMQ_MNESIA_BASE": folder / "db",
            "RABBITMQ_LOG_BASE": folder / "log",
            "RABBITMQ_CONFIG_FILE": folder / "rabbitmq.conf",
            "RABBITMQ_ENABLED_PLUGINS_FILE": folder / "plugins",
        }
        super().__init__([program("rabbitmq-server")], env, folder / "out.log", self._answers)
        # Started here, because the one that Erlang would start outlives it.
        self._epmd = Process(
            [program("epmd")], env, folder / "epmd.log", lambda: is_listening(epmd_port)
        )

    def __enter__(self):
        self._epmd.start()
        return self.start()

    def __exit__(self, *exception):
        self.kill()
        self._epmd.kill()

    def connect(self):
        return pika.BlockingConnection(pika.URLParameters(self.url))

    def control(self, *arguments):
        command = [program("rabbitmqctl"), *arguments]
        subprocess.run(command, env=self.env, check=True, capture_output=True, timeout=120)

    def add_virtual_host(self, name, *flags):
        """Returns this server, as seen from that host."""
        self.control("add_vhost", name, *flags)
        self.control("set_permissions", "-p", name, "guest", ".*", ".*", ".*")
        host = copy.copy(self)
        host.url = self.url.replace("%2F", name)
        return host

    def _answers(self):
        with suppress(pika.exceptions.AMQPError):
            return is_listening(self.port) and self.connect().close() is None


class MinIO(Process):
    def __init__(self, folder):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.aws = {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "testsecret",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        env = {
            "HOME": folder,
            "MINIO_ROOT_USER": "test",
            "MINIO_ROOT_PASSWORD": "testsecret",
            "MINIO_UPDATE": "off",
            "MINIO_BROWSER": "off",
            "MINIO_CALLHOME_ENABLE": "off",
        }
        command = [
            program("minio"),
            "server",
            folder / "data",
            "--address",
            f"127.0.0.1:{self.port}",
        ]
        super().__init__([*command, "--quiet"], env, folder / "out.log", self._answers)
        session = boto3.session.Session("test", "testsecret", region_name="us-east-1")
        self.client = session.client("s3", endpoint_url=self.url)

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()

    def new_bucket(self):
        name = f"test-{secrets.token_hex(6)}"
        self.client.create_bucket(Bucket=name)
        return name

    def _answers(self):
        if is_listening(self.port):
            with suppress(httpx.HTTPError):
                return httpx.get(f"{self.url}/minio/health/cluster").is_success
