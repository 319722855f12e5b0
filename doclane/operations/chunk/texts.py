"""The plain text by which an element is searched."""

import re

from doclane.document.elements import Comment, Drawing, Element, Image, ListItem

# Word fills a picture's alt text with the name of its file, often without the extension.
_FILE_NAME = re.compile(
    r""".{0,80}\.(?:png|jpe?g|gif|bmp|tiff?|[ew]mf|svg|webp|heic|tmp) | (?:[a-z]:\\|https?://|file:).*
      | [0-9a-f_-]{12,} | (?: [\W\d_] | image | img | picture | pic | photo | dscn? | wps | timg
          | screen\s?shot | clip | untitled | qq | 微信 | 企业 | 屏幕 | 图片 | 图像 | 截图 | 截屏
          | 照片 | 未命名 | 副本 )+""",
    re.VERBOSE | re.IGNORECASE,
)


def text_of(element: Element) -> str:
    text = element.text.strip()
    if isinstance(element, Image | Drawing):
        alt = element.metadata.get("alt", "").strip()
        alt = "" if _FILE_NAME.fullmatch(alt) else alt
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
