"""ActiveX controls in a package."""

from doclane.converters.common.ooxml.part import Part


def read_control(part: Part, id: str | None) -> str:
    """What a check box, an option button or a text field shows. Empty for other controls."""
    from doclane.converters.common.ole.controls import stored_control_text

    control = part.follow(id, "control")
    binary = control.id_of("activeXControlBinary") if control else None
    return stored_control_text(control.data(binary, "control") or b"") if control and binary else ""
