"""Convert files with docling's service client: URL, KEY, FOLDER. Prints what it sees, as JSON."""

import json
import sys
from pathlib import Path

from docling.datamodel.service.options import ConvertDocumentsOptions
from docling.service_client import DoclingServiceClient
from docling_core.types.doc import DocItem

url, key, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])


def places(document):
    """Each item's label, and its boxes as docling turns them to start at the top left."""
    return [
        [item.label.value, place.page_no, *place.bbox.to_top_left_origin(800).as_tuple()]
        for item, _ in document.iterate_items()
        if isinstance(item, DocItem)
        for place in item.prov
    ]


with DoclingServiceClient(url, key) as client:
    report = client.convert(folder / "report.pdf").document
    options = ConvertDocumentsOptions(image_export_mode="embedded")
    manual = client.convert(folder / "manual.docx", options=options).document
    several = client.convert_all([folder / "fruit.pdf", folder / "broken.pdf"])
    seen = {
        "health": client.health().status,
        "trees": [document.validate_tree(document.body) for document in (report, manual)],
        "places": places(report),
        "last row": [cell.text for cell in report.tables[0].data.grid[-1]],
        "markdown": manual.export_to_markdown(),
        "picture": manual.pictures[0].get_image(manual).size,
        "several": [[r.status.value, [e.module_name for e in r.errors]] for r in several],
    }
print(json.dumps(seen))
