"""Binary formats that announce themselves in their first bytes.

A mark made of letters also asks for a byte that text cannot hold, since a CSV file may well
start with "BM" or "ID3".
"""

import re

_SIGNATURES = {
    "pdf": rb"(\xef\xbb\xbf)?\s*%PDF-|.{1,1024}%PDF-\d\.\d\s*[\r\n].{0,256}?\d \d+ obj",
    "png": rb"\x89PNG",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a.{0,8}[\x00-\x08\x80-\xff]",
    "webp": rb"RIFF....WEBP",
    "bmp": rb"BM.{12}[\x0c\x10\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "tiff": rb"II[*+]\0|MM\0[*+]",
    "dwg": rb"AC(10\d\d|[12]\.\d\d?)\0",
    "dxf": rb"AutoCAD Binary DXF\r\n\x1a",
    "HEIF or AVIF picture": rb"\0...ftyp(hei[cxms]|hev[cx]|m[is]f1|avi[fs])",
    "audio": (
        rb"(RIF[FX]|RF64)....WAVE|fLaC[\0\x80]|ID3[\x02-\x04]\0|OggS\0(?!.{0,128}(theora|fishead))"
        rb"|\0...ftypM4[ABP] |FORM....AIF[FC]|#!AMR(-WB)?\n|caff\0\x01|\.snd\0"
    ),
    "video": (
        rb"\0...(ftyp|moov|mdat|wide|free)|\x1a\x45\xdf\xa3|RIFF....AVI |OggS\0|FLV\x01"
        rb"|\0\0\x01[\xba\xb3]|\x30\x26\xb2\x75\x8e\x66\xcf\x11|G[\x00\x40].{186}(G.{187}){3}"
    ),
    "compressed archive": rb"\x1f\x8b\x08|Rar!\x1a\x07|7z\xbc\xaf|\xfd7zXZ|BZh\d1AY&SY",
    "zip": rb"PK\x05\x06",
}
# MP3 and AAC without a tag start with a frame. FF FE is left out: it is UTF-16's mark.
_AUDIO_FRAME = rb"\xff[\xe2\xe3\xf2-\xf5\xfa-\xfd][\x10-\xeb]|\xff[\xf0\xf1\xf8\xf9]"


def signed_format(head: bytes) -> str | None:
    for key, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return key
    return "audio" if re.match(_AUDIO_FRAME, head) else None
