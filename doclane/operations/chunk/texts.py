"""The plain text by which an element is searched."""

from doclane.converters.common.alt_text import is_description
from doclane.document.elements import Comment, Drawing, Element, Image, ListItem


def text_of(element: Element) -> str:
    text = element.text.strip()
    if isinstance(element, Image | Drawing):
        alt = element.metadata.get("alt", "").strip()
        alt = alt if is_description(alt) else ""
        parts = (alt, element.metadata.get("description", "").strip(), text)
        return "\n".join(dict.fromkeys(filter(None, parts)))
    if not text:
        return ""
    if isinstance(element, ListItem):
        label = element.metadata.get("label", "").strip() or "-"
        if "checked" in element.metadata:
            label += " [x]" if element.metadata["checked"] else " [ ]"
        return f"{label} {text}"
    if isinstance(element, Comment):
        author = element.metadata.get("author")
        return f"Comment ({author}): {text}" if author else f"Comment: {text}"
    return element.text.strip("\r\n").rstrip() if element.type == "code" else text
