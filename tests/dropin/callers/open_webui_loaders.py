"""Load files with Open WebUI's own loaders: URL, KEY, FOLDER. Prints what they return, as JSON."""

import json
import sys
from importlib.util import find_spec, module_from_spec
from unittest.mock import MagicMock

url, key, folder = sys.argv[1:]
url_with_key = url.replace("://", f"://doclane:{key}@")

# The rest of the application would open its database and fetch models, so it is kept out.
sys.modules["open_webui"] = module_from_spec(find_spec("open_webui"))
sys.modules["open_webui.env"] = MagicMock(GLOBAL_LOG_LEVEL="CRITICAL")
sys.modules["open_webui.utils.headers"] = MagicMock(parse_custom_headers=lambda *_, **__: {})
for name in ("azure.identity", "ftfy", "open_webui.utils.json_codec"):
    sys.modules[name] = MagicMock()
for name in ("datalab_marker", "local", "mistral", "paddleocr_vl", "pdf"):
    sys.modules[f"open_webui.retrieval.loaders.{name}"] = MagicMock()

from open_webui.retrieval.loaders import main  # noqa: E402


def load(loader):
    try:
        return [[page.metadata.get("page"), page.page_content.strip()] for page in loader.load()]
    except Exception as error:
        return str(error)


fruit, broken = f"{folder}/fruit.pdf", f"{folder}/broken.pdf"
loaders = {
    "docling": main.DoclingLoader(url, key, fruit, "application/pdf"),
    "docling, no JSON": main.DoclingLoader(url, key, fruit, params={"to_formats": "md"}),
    "docling, a range": main.DoclingLoader(url, key, fruit, params={"page_range": [2, 9]}),
    "docling, broken": main.DoclingLoader(url, key, broken),
    "mineru": main.MinerULoader(fruit, api_url=url_with_key),
    "mineru, broken": main.MinerULoader(broken, api_url=url_with_key),
    "tika 3": main.TikaLoader(url_with_key, fruit),
    "tika 4": main.TikaLoader(url_with_key, fruit, server_version="4"),
    "external": main.ExternalDocumentLoader(fruit, url, key),
}
print(json.dumps({name: load(loader) for name, loader in loaders.items()}))
