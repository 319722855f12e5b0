"""Have LibreOffice save a file in another format, in a process that is watched and then gone.

Each run gets a new profile, so runs at once cannot lock or spoil one another. The processes stay
in the caller's process group, so whatever kills the caller's group kills them too.
"""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from doclane.errors import DoclaneError
from doclane.settings import EngineSettings

SPARE_BYTES = 1024 * 1024
_PROGRAMS = ("soffice", "libreoffice", "/Applications/LibreOffice.app/Contents/MacOS/soffice")
_PASSED_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "FONTCONFIG_PATH", "FONTCONFIG_FILE")
_PROFILE = {
    "Office.Common/Security/Scripting": {
        "DisableMacrosExecution": "true",
        "MacroSecurityLevel": "3",
        "DisableActiveContent": "true",
        "BlockUntrustedRefererLinks": "true",  # pictures that a document links to
    },
    "Office.Writer/Content/Update": {"Link": "0"},  # never; Calc counts the other way round
    "Office.Calc/Content/Update": {"Link": "1"},
    "Office.Common/Misc": {"UseLocking": "false"},
}


def find_libreoffice(settings: EngineSettings) -> Path | None:
    """Looks on disk only; it starts nothing."""
    if (settings.libreoffice or "").lower() == "off":
        return None
    names = [settings.libreoffice] if settings.libreoffice else _PROGRAMS
    return next((Path(found) for name in names if (found := shutil.which(name))), None)


def save_as(program: Path, source: Path, suffix: str, folder: Path, seconds: float) -> Path:
    """`source` needs its true extension. `folder` is this run's own, and the caller removes it."""
    profile = folder / "profile"
    _write_profile(profile)
    command = [
        str(program),
        f"-env:UserInstallation={profile.resolve().as_uri()}",
        *("--headless", "--norestore", "--nolockcheck", "--nodefault"),
        *("--convert-to", suffix, "--outdir", str(folder / "out"), str(source.resolve())),
    ]
    environment = {name: os.environ[name] for name in _PASSED_VARIABLES if name in os.environ}
    environment |= {"HOME": str(folder), "TMPDIR": str(folder), "LC_ALL": "C.UTF-8"}
    try:
        _run(command, environment, seconds)
    finally:
        # On a full disk it fails without a reason, or writes half a file. This raises the reason.
        (folder / "room").write_bytes(bytes(SPARE_BYTES))
    result = folder / "out" / f"{source.stem}.{suffix}"
    if not result.is_file():
        raise _failure("could not read the file")
    return result


def _write_profile(profile: Path) -> None:
    items = "".join(
        f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}" oor:op="fuse">'
        f"<value>{value}</value></prop></item>"
        for path, values in _PROFILE.items()
        for name, value in values.items()
    )
    (profile / "user").mkdir(parents=True)
    (profile / "user" / "registrymodifications.xcu").write_text(
        f'<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}'
        "</oor:items>"
    )


def _run(command: list[str], environment: dict[str, str], seconds: float) -> None:
    quiet = subprocess.DEVNULL
    try:
        process = subprocess.Popen(
            command, env=environment, stdin=quiet, stdout=quiet, stderr=quiet
        )
    except OSError as error:
        raise _failure(f"could not be started ({error.strerror})") from None
    try:
        status = process.wait(seconds)
    except subprocess.TimeoutExpired:
        raise _failure(f"took more than {seconds:g} s") from None
    finally:
        if process.poll() is None:
            _kill_tree(process)
    if status:
        raise _failure(f"ended with status {status}")


def _kill_tree(process: "subprocess.Popen[bytes]") -> None:
    """The program is a launcher; the work is done by its descendants."""
    import psutil

    descendants = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    for descendant in descendants:
        with suppress(psutil.NoSuchProcess):
            descendant.kill()
    process.wait()


def _failure(cause: str) -> DoclaneError:
    return DoclaneError("engine_unavailable", f"LibreOffice {cause}.", retryable=True)
