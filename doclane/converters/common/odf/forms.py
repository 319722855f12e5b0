"""What the controls of an ODF form show."""

from doclane.converters.common.archive import Node
from doclane.converters.common.odf.names import FORM, XML_ID
from doclane.converters.common.symbols import check_box

_FIELDS = tuple(FORM + name for name in ("text", "textarea", "combobox", "formatted-text"))


def control_texts(root: Node) -> dict[str, str]:
    """By the id with which a `draw:control` puts each on the page."""
    texts = {}
    for control in root.iter(FORM + "checkbox", FORM + "radio", *_FIELDS):
        text = control.get(FORM + "current-value", "")
        if control.tag not in _FIELDS:
            state = control.get(FORM + "current-state") or control.get(FORM + "current-selected")
            text = check_box(state in ("checked", "true"), control.get(FORM + "label", ""))
        texts[control.get(XML_ID) or control.get(FORM + "id", "")] = text
    return texts
