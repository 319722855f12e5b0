"""Puts the client's modules in the package when it is built, so that the repository has one copy.

They go under `doclane_client._doclane`. So this package shares no file with `doclane`, neither
depends on the other, and each can be installed, upgraded or removed beside the other.
"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

MODULES = (
    "client/**/*.py",
    "document/**/*.py",
    "callback/__init__.py",
    "callback/signing.py",
    "errors.py",
    "retry_after.py",
    "usage.py",
    "version.py",
)
INSIDE = "doclane_client/_doclane"
IMPORT = re.compile(r"^(\s*from )doclane\b", re.MULTILINE)


class SharedModules(BuildHookInterface):
    """Adds `MODULES` to a wheel or an sdist, with their imports pointed at their new place."""

    def initialize(self, version, build_data):
        self._staged = TemporaryDirectory()
        if Path(self.root, "src", INSIDE).exists():
            return  # this is an sdist, which has them already
        repository, staged = Path(self.root).parents[1], Path(self._staged.name)
        package = repository / "doclane"
        for module in (path for pattern in MODULES for path in package.glob(pattern)):
            copy = staged / module.relative_to(package)
            copy.parent.mkdir(parents=True, exist_ok=True)
            code = IMPORT.sub(rf"\1{INSIDE.replace('/', '.')}", module.read_text("utf-8"))
            copy.write_text(code, "utf-8")
        (staged / "__init__.py").touch()
        target = INSIDE if self.target_name == "wheel" else f"src/{INSIDE}"
        build_data["force_include"][str(staged)] = target
        build_data["force_include"][str(repository / "LICENSE")] = f"{target}/LICENSE"

    def finalize(self, version, build_data, artifact_path):
        self._staged.cleanup()
