import pytest

from doclane.errors import DoclaneError
from doclane.platform.cors import AllowedPages


def test_an_origin_matches_whole_however_the_setting_spells_it():
    pages = AllowedPages("https://App.example:443/, https://例え.example")
    others = ["http://app.example", "https://app.example:8443", "https://app.example.org", "null"]

    assert "https://app.example" in pages and "https://xn--r8jz45g.example" in pages
    assert [origin for origin in [*others, "http://localhost:5173"] if origin in pages] == []
    assert "http://localhost:5173" in AllowedPages("loopback")


@pytest.mark.parametrize("setting", ["*", "app.example", "https://*.example", "null"])
def test_what_is_no_whole_origin_is_refused(setting):
    with pytest.raises(DoclaneError, match="DOCLANE_CORS_ALLOW"):
        AllowedPages(setting)
