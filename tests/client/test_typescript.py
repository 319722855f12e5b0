"""A TypeScript program on types generated from the specification, with the tools' defaults."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from tests.client.conftest import KEY
from tests.support.deployment import ROOT
from tests.support.needs import missing

TOOLS = Path(os.environ.get("DOCLANE_TEST_TYPESCRIPT", "/var/tmp/doclane-test-typescript"))


def test_a_task_with_options_and_metadata_compiles_and_runs(service, tmp_path):
    def run(*command):
        path = f"{TOOLS}/node_modules/.bin:{TOOLS}/node/bin:{os.environ['PATH']}"
        env = os.environ | {"PATH": path}
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    if not (TOOLS / "node_modules/.bin/tsc").exists():
        missing("TypeScript is not installed; scripts/install-test-typescript installs it")
    shutil.copytree(Path(__file__).with_name("typescript"), tmp_path, dirs_exist_ok=True)
    (tmp_path / "node_modules").symlink_to(TOOLS / "node_modules")
    run("openapi-typescript", ROOT / "openapi.yaml", "--output", "doclane.ts")
    flags = ["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022"]
    run("tsc", *flags, "program.ts")
    given = json.dumps([service.api.url, KEY, service.put("typescript.txt", "Tides turn.")])
    script = (
        f"import('./program.js').then(p => p.chunk(...{given})).then(r => console.log('%j', r))"
    )

    assert json.loads(run("node", "--eval", script)) == ["succeeded", True, True]
