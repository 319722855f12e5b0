"""The `preview` operation, and how the console's own files are served."""

import io
import json

import pytest
from PIL import ExifTags, Image

from doclane.converters.options import ConvertOptions
from doclane.errors import DoclaneError
from doclane.operations.base import Work
from doclane.operations.preview import OPERATION
from tests.console.samples import deck, long_pdf


@pytest.fixture
def preview(tmp_path):
    """Returns the listed shapes, the pictures by name, and the codes of the warnings."""

    def preview(name, data, **options):
        source, output = tmp_path / "source", tmp_path / "output"
        source.write_bytes(data)
        output.mkdir()
        warnings = OPERATION.run(Work(source, name, output), ConvertOptions.parse(options))
        pages = json.loads((output / "pages.json").read_bytes())["pages"]
        pictures = {p.name: Image.open(io.BytesIO(p.read_bytes())) for p in output.glob("pages/*")}
        return [(p["width"], p["height"]) for p in pages], pictures, [w.code for w in warnings]

    return preview


def saved(image, format, **options):
    data = io.BytesIO()
    image.save(data, format, **options)
    return data.getvalue()


def test_the_chosen_pages_are_drawn_and_all_are_listed(preview):
    shapes, pictures, warnings = preview("a.pdf", long_pdf(4, "x"), pages="3-9", password="x")

    assert (shapes, warnings) == ([(595.28, 841.89)] * 4, [])
    assert pictures.keys() == {"3.jpg", "4.jpg"}
    assert pictures["3.jpg"].height == pytest.approx(1800, abs=1)
    assert pictures["3.jpg"].convert("L").getextrema()[0] < 64  # there is ink on it


def test_a_photograph_is_turned_as_its_tag_says_and_keeps_its_colours(preview):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    photograph = saved(Image.new("RGB", (3600, 1200), "red"), "JPEG", exif=exif)

    shapes, pictures, _ = preview("a.jpg", photograph)

    assert (shapes, pictures["1.jpg"].size) == ([(1200, 3600)], (600, 1800))
    assert pictures["1.jpg"].getpixel((5, 5)) == pytest.approx((255, 0, 0), abs=4)


def test_each_frame_of_a_tiff_is_a_page(preview):
    first, second = Image.new("1", (80, 60), 1), Image.new("L", (30, 40), 99)

    data = saved(first, "TIFF", save_all=True, append_images=[second])
    shapes, pictures, _ = preview("a.tiff", data, pages="2")

    assert shapes == [(80, 60), (30, 40)]
    assert [picture.getpixel((0, 0)) for picture in pictures.values()] == [99]


def test_slides_have_their_shapes_and_a_warning_without_libreoffice(preview, monkeypatch):
    monkeypatch.setenv("DOCLANE_LIBREOFFICE", "off")
    assert preview("a.pptx", deck(), pages="1-6") == ([(720, 540)], {}, ["not_drawn"])


@pytest.mark.parametrize(
    ("data", "options", "code"),
    [
        (b"", {}, "empty_file"),
        (b"%PDF-1.4 and no more", {}, "corrupt_file"),
        (b"\x89PNG\r\n\x1a\n and no more", {}, "corrupt_file"),
        (saved(Image.effect_noise((99, 99), 50), "PNG")[:999], {}, "corrupt_file"),
        (long_pdf(1, "x"), {}, "password_required"),
        (long_pdf(1), {"pages": "2"}, "invalid_task"),
    ],
    ids=["empty", "pdf", "header", "pixels", "locked", "pages"],
)
def test_bad_input_is_refused_by_its_cause(preview, data, options, code):
    with pytest.raises(DoclaneError) as refusal:
        preview("file", data, **options)

    assert refusal.value.code == code


def test_the_console_needs_no_key_to_load_and_allows_no_other_host(service):
    anonymous = service.api.client(None)

    home, script = anonymous.get("/"), anonymous.get("/console/main.js")

    assert script.headers["content-type"].startswith("text/javascript")
    directives = [part.split() for part in home.headers["content-security-policy"].split(";")]
    assert ["default-src", "'none'"] in directives
    allowed = {source for _, *sources in directives for source in sources}
    assert allowed == {"'none'", "'self'", "data:", "'script'"}
    assert anonymous.get("/console/__init__.py").status_code == 404
    assert anonymous.get("/v1/jobs").status_code == 401
