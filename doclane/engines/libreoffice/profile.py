"""The settings that LibreOffice starts with: no macros, no links, and no memory of files."""

from pathlib import Path

_SETTINGS = {
    "Office.Common/Security/Scripting": {
        "DisableMacrosExecution": "true",
        "MacroSecurityLevel": "3",
        "DisableActiveContent": "true",
        "BlockUntrustedRefererLinks": "true",  # pictures that a document links to
    },
    # Each program has its own number for "never".
    "Office.Writer/Content/Update": {"Link": "0"},
    "Office.Calc/Content/Update": {"Link": "1"},
    "Office.Common/Misc": {"UseLocking": "false"},
    "Office.Common/History": {"PickListSize": "0"},
    "Office.Recovery/RecoveryInfo": {"Enabled": "false"},
    "Office.Common/Filter/PDF/Export": {"ExportFormFields": "false"},  # printed, as text
}
# The parts that open http, ftp and other remote addresses. Some filters ask a server about a
# link even where they may not load it.
_REMOTE_PROVIDERS = ("3", "4", "4a", "6", "12", "12a", "12b", "43")
_PROVIDERS = "/org.openoffice.ucb.Configuration/ContentProviders/Local/SecondaryKeys/Office"


def write_profile(profile: Path) -> None:
    items = "".join(
        f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}" oor:op="fuse">'
        f"<value>{value}</value></prop></item>"
        for path, values in _SETTINGS.items()
        for name, value in values.items()
    )
    items += "".join(
        f'<item oor:path="{_PROVIDERS}/ProviderData">'
        f'<node oor:name="Provider{number}" oor:op="remove"/></item>'
        for number in _REMOTE_PROVIDERS
    )
    (profile / "user").mkdir(parents=True)
    (profile / "user" / "registrymodifications.xcu").write_text(
        f'<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}'
        "</oor:items>"
    )


def holds_document_fonts(profile: Path) -> bool:
    """A font that a document embeds stays installed, and would be used for later documents."""
    return any(path.is_file() for path in (profile / "user/temp/embeddedfonts").rglob("*"))
