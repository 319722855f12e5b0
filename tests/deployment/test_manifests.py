"""The commands and settings of `docker/`, run as plain processes on loopback."""

import re
from functools import partial

import httpx
import yaml

from doclane.settings import ServiceSettings
from tests.support.deployment import ROOT, Client
from tests.support.processes import eventually, free_port, is_listening


def load(name):
    return list(yaml.safe_load_all((ROOT / "docker" / name).read_text()))


def is_doclane(service):
    return service["image"].startswith("doclane")


def local_settings(cluster, settings):
    """Addresses and passwords become the test servers'. Every name must be a real setting."""
    names = {name.removeprefix("DOCLANE_").lower() for name in settings if "DOCLANE_" in name}
    assert names <= ServiceSettings.model_fields.keys()
    defaults = {
        name: re.sub(r"\$\{\w+:[-?](.*)}", r"\1", value) for name, value in settings.items()
    }
    defaults.pop("XDG_CACHE_HOME", None)
    return defaults | cluster.env(api_key="key")


def start(cluster, settings, command):
    port = free_port()
    cluster.start(*({"0.0.0.0": "127.0.0.1", "8000": port}.get(w, w) for w in command), **settings)
    return port


def check(cluster, ports, probes=("/readyz",)):
    for port in ports:
        eventually(partial(is_listening, port), 120)
        assert all(httpx.get(f"http://127.0.0.1:{port}{path}").is_success for path in probes)
    http = Client(f"http://127.0.0.1:{ports[0]}", "key")
    scan = cluster.put("scan.txt", f"!pages 2 0 {cluster.folder}/log")  # light, and then heavy
    cluster.check_result(http.finished(http.submit(scan)))


def test_the_compose_files_services_run_a_job(cluster):
    services = [s for s in load("compose.yaml")[0]["services"].values() if is_doclane(s)]
    settings = local_settings(cluster, services[0]["environment"])

    check(cluster, [start(cluster, settings, service["command"]) for service in services])


def test_the_kubernetes_workloads_run_a_job(cluster):
    settings = local_settings(cluster, load("kubernetes/settings.yaml")[0]["data"])
    specs = [load(f"kubernetes/{name}.yaml")[0]["spec"] for name in ("api", "worker", "reclaim")]
    specs[2] = specs[2]["jobTemplate"]["spec"]
    api, worker, reclaim = (spec["template"]["spec"]["containers"][0] for spec in specs)
    probes = {value["httpGet"]["path"] for name, value in api.items() if name.endswith("Probe")}

    check(cluster, [start(cluster, settings, pod["args"]) for pod in (api, worker)], probes)

    assert cluster.run(*reclaim["args"], **settings).returncode == 0


def test_one_compose_service_builds_the_image_and_none_pulls_it():
    services = [s for s in load("compose.yaml")[0]["services"].values() if is_doclane(s)]

    assert sum("build" in service for service in services) == 1
    assert {service["pull_policy"] for service in services} == {"never"}


def test_the_pods_caches_lie_on_volumes():
    settings = load("kubernetes/settings.yaml")[0]["data"]
    for name in ("api", "worker"):
        [pod] = load(f"kubernetes/{name}.yaml")[0]["spec"]["template"]["spec"]["containers"]
        writable = tuple(mount["mountPath"] + "/" for mount in pod["volumeMounts"])
        assert settings["HF_XET_CACHE"].startswith(writable)
        assert settings["XDG_CACHE_HOME"].startswith(writable)


def test_the_full_image_can_read_equations():
    assert "libreoffice-math" in (ROOT / "docker/Dockerfile").read_text().split()
