"""How providers differ. URLs are only signed here: nothing is sent to their hosts."""

import os

import httpx
import pytest

from doclane.errors import DoclaneError
from doclane.storage.s3 import S3Store, s3_client
from tests.support.loopback import QuietHandler, serving


@pytest.fixture
def store_with(monkeypatch, tmp_path):
    def opened(**settings):
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        usual = {"ACCESS_KEY_ID": "id", "SECRET_ACCESS_KEY": "key", "EC2_METADATA_DISABLED": "true"}
        for name, value in (usual | {"CONFIG_FILE": tmp_path / "config"} | settings).items():
            monkeypatch.setenv(f"AWS_{name}", str(value))
        s3_client.cache_clear()
        return S3Store("docs")

    yield opened
    s3_client.cache_clear()


@pytest.mark.parametrize(
    ("host", "start"),
    [
        ("oss-cn-hangzhou.aliyuncs.com", "docs.oss-cn-hangzhou.aliyuncs.com/a?"),
        ("cos.ap-beijing.myqcloud.com", "docs.cos.ap-beijing.myqcloud.com/a?"),
        ("minio.example", "minio.example/docs/a?"),
    ],
)
def test_the_bucket_is_addressed_as_the_provider_needs(store_with, host, start):
    url = store_with(ENDPOINT_URL=f"https://{host}").put_url("a", 1, 60)

    assert url.startswith(f"https://{start}")


def test_a_chosen_addressing_style_is_kept(store_with, tmp_path):
    (tmp_path / "config").write_text("[default]\ns3 =\n  addressing_style = path\n")
    url = store_with(ENDPOINT_URL="https://cos.ap-beijing.myqcloud.com").put_url("a", 1, 60)

    assert httpx.URL(url).path == "/docs/a"


def test_a_presigned_url_is_for_aws_region(store_with):
    url = httpx.URL(store_with(REGION="eu-west-3", DEFAULT_REGION="us-east-1").put_url("a", 1, 60))

    assert url.host == "docs.s3.eu-west-3.amazonaws.com"
    assert "/eu-west-3/s3/" in url.params["X-Amz-Credential"]


@pytest.mark.parametrize(
    ("status", "said", "code"),
    [
        (400, "ExpiredToken", "store_unavailable"),
        (403, "InvalidAccessKeyId", "store_unavailable"),
        (403, "SecurityTokenExpired", "store_unavailable"),
        (403, "AccessDenied", "forbidden"),
        (400, "KeyTooLongError", "invalid_task"),
        (403, "SecondLevelDomainForbidden", "invalid_settings"),
    ],
)
def test_a_refused_head_is_explained_by_a_get(store_with, status, said, code):
    class Handler(QuietHandler):
        def do_HEAD(self):
            self.reply(status, b"")

        def do_GET(self):
            self.reply(status, f"<Error><Code>{said}</Code></Error>".encode())

    with serving(Handler) as server, pytest.raises(DoclaneError) as caught:
        store_with(ENDPOINT_URL=server.url).stat("a")

    assert caught.value.code == code and said in caught.value.detail
