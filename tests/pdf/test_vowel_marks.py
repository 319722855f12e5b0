"""Arabic and Hebrew with vowel marks, as a real browser prints them."""

import shutil
import unicodedata

from playwright.sync_api import sync_playwright

from tests.pdf.building import convert, texts
from tests.support.documents import codes
from tests.support.needs import missing

LINES = [
    "ذَهَبَ الوَلَدُ إِلَى المَدْرَسَةِ صَبَاحًا، ثُمَّ عَادَ إِلَى البَيْتِ.",
    "يُعَدُّ الميناء مركزًا مهمًّا للتجارة منذ عام 1950 ولا يزال كذلك.",
    "שָׁלוֹם עֲלֵיכֶם בְּרוּכִים הַבָּאִים",
]


def test_each_letter_keeps_its_place_and_its_marks(tmp_path):
    if not (chromium := shutil.which("chromium")):
        missing("chromium is not on PATH")
    style = "<style>p {font: 18px 'DejaVu Sans'; margin: 50px}</style>"
    with sync_playwright() as playwright:
        arguments = ["--disable-background-networking"]
        page = playwright.chromium.launch(executable_path=chromium, args=arguments).new_page()
        page.set_content(f"{style}<body dir=rtl>{''.join(f'<p>{line}' for line in LINES)}")
        page.pdf(path=tmp_path / "a.pdf")

    document = convert(tmp_path / "a.pdf")

    read, wanted = ([unicodedata.normalize("NFC", t) for t in x] for x in (texts(document), LINES))
    assert (read, codes(document)) == (wanted, [])
