"""Programs put a picture's file name or path where its description belongs."""

import re

_FILE = re.compile(
    r"(?:.*[\\/])?([^\\/]*)\.(?:png|jpe?g|gif|bmp|tiff?|[ew]mf|svg|webp|heic|tmp)", re.IGNORECASE
)
_ADDRESS = re.compile(r"https?://\S+")
_FOLDER = re.compile(r"(?:[A-Za-z]:\\|\\\\|file:|/(?:Users|home|var|private|tmp)/)")
# What cameras, screens and chat programs name their pictures.
_MACHINE_WORDS = re.compile(
    r"[0-9a-f]{8,}|clip_image|screen ?shot|wechat(?:img)?|mmexport|untitled|image|img|picture|pic"
    r"|photo|timg|clip|照片|副本|企业"
    r"|dscn?|m[cp]9|j0|wps|qq|(?:企业)?微信|屏幕|截图|快照|截屏|图片|图像|无标题|未命名|捕获|[\d\W_]",
    re.IGNORECASE,
)


def description(alt: str) -> str:
    """Of a file name, only what a person chose is kept: "floor plan" of "C:\\floor plan.png"."""
    alt = alt.strip()
    if _ADDRESS.fullmatch(alt):
        return ""
    if file := _FILE.fullmatch(alt):
        alt = file[1]
    elif _FOLDER.match(alt):
        return ""
    elif not any(map(str.isdigit, alt)) or (len(alt) < 8 and not any(map(str.isalpha, alt))):
        return alt  # such as "Picture" or "2024", which somebody may have typed
    return alt if _MACHINE_WORDS.sub("", alt) else ""


def is_description(alt: str) -> bool:
    """Whether it says anything of its picture, and is no name of a file, a folder or a URL."""
    alt = alt.strip()
    return description(alt) == alt and bool(_MACHINE_WORDS.sub("", alt))
