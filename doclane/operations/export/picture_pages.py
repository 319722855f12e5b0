"""Make PDF pages of a picture file. A JPEG goes in byte for byte, and the rest without loss."""

import zlib

import pikepdf
from pikepdf import Name
from PIL import ExifTags, Image

from doclane.blame import Damage, parsing
from doclane.converters.base import InputFile
from doclane.converters.picture.reader import page_frames
from doclane.document import Document
from doclane.errors import damaged
from doclane.scan.opening import check_size, flattened, open_image, require_decoder

A4_HEIGHT = 842  # points: the longer side of a picture that states no likely resolution
LEAST_DPI = 97  # up to this it is a screen's or a camera's default, and no measure of paper
LARGEST_SIDE = 14_400

_SPACES = {"1": Name.DeviceGray, "L": Name.DeviceGray, "RGB": Name.DeviceRGB}
# By EXIF orientation: what draws the stored picture upright in the unit square.
_UPRIGHT = {
    2: "-1 0 0 1 1 0",
    3: "-1 0 0 -1 1 1",
    4: "1 0 0 -1 0 1",
    5: "0 -1 -1 0 1 1",
    6: "0 -1 1 0 0 1",
    7: "0 1 1 0 0 0",
    8: "0 1 -1 0 1 0",
}


def add_picture_pages(pdf: pikepdf.Pdf, file: InputFile, document: Document) -> dict[int, int]:
    """Returns the frame of each page that was added, by its number in the file."""
    require_decoder(file.format, file.name)
    added = {}
    try:
        with parsing(), open_image(file.path, file.name) as image:
            frames = page_frames(file.name, image, document)
            for number in file.options.page_numbers(len(frames)):
                file.progress.report("pages", number - 1, len(frames))
                try:
                    with parsing():
                        image.seek(frames[number - 1])
                        check_size(image, file.name)
                        _add_page(pdf, image, file)
                    added[number] = frames[number - 1]
                except Damage:
                    message = f"Page {number} is damaged and was left out."
                    document.warn("damaged_page", message, number)
    except Damage:
        raise damaged(file.name) from None
    if not added:
        raise damaged(file.name)
    return added


def _add_page(pdf: pikepdf.Pdf, image: Image.Image, file: InputFile) -> None:
    image.load()  # which also turns a TIFF upright
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    width, height = _size_in_points(image)[:: -1 if orientation in (5, 6, 7, 8) else 1]
    profile = image.info.get("icc_profile") if image.mode == "RGB" else None
    if image.format in ("JPEG", "MPO") and image.mode in _SPACES:
        data, filter = file.path.read_bytes(), Name.DCTDecode
    else:
        image = _plain(image)
        data, filter = zlib.compress(image.tobytes()), Name.FlateDecode
    picture = pdf.make_stream(
        data,
        Type=Name.XObject,
        Subtype=Name.Image,
        Width=image.width,
        Height=image.height,
        BitsPerComponent=1 if image.mode == "1" else 8,
        ColorSpace=[Name.ICCBased, pdf.make_stream(profile, N=3)]
        if profile
        else _SPACES[image.mode],
        Filter=filter,
    )
    page = pdf.add_blank_page(page_size=(width, height))
    name = page.add_resource(picture, Name.XObject, Name("/Scan"))
    upright = _UPRIGHT.get(orientation, "1 0 0 1 0 0")
    page.contents_add(f"q {width} 0 0 {height} 0 0 cm {upright} cm {name} Do Q".encode())


def _size_in_points(image: Image.Image) -> tuple[float, float]:
    across, down = map(float, image.info.get("dpi") or (0, 0))
    if max(across, down) >= LEAST_DPI and min(across, down) > 1:
        width, height = 72 * image.width / across, 72 * image.height / down
        scale = min(1, LARGEST_SIDE / max(width, height))
    else:
        (width, height), scale = image.size, A4_HEIGHT / max(image.size)
    return max(round(width * scale, 2), 3), max(round(height * scale, 2), 3)


def _plain(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        from doclane.scan.pixels import as_eight_bits

        return Image.fromarray(as_eight_bits(image))
    if image.has_transparency_data:
        return flattened(image.convert("RGBA"))
    return image if image.mode in _SPACES else image.convert("RGB")
