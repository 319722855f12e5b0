"""Convert a corpus's files with default options, and score the Markdown.

    python -m benchmarks.pdf_quality CORPUS_DIR SCORER [SCORER_ARGUMENT...]

The scorer is run as `SCORER CORPUS_DIR OUTPUT_DIR`.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import doclane


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("scorer", type=Path)
    arguments, more = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as output:
        for path in sorted((arguments.corpus / "files").iterdir()):
            target = Path(output, path.name, "document.md")
            target.parent.mkdir()
            target.write_text(doclane.convert(path).to_markdown(), "utf-8")
        command = [sys.executable, arguments.scorer, arguments.corpus, output, *more]
        sys.exit(subprocess.run(command, check=False).returncode)


if __name__ == "__main__":
    main()
