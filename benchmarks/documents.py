"""Memory and processor time to read and annotate very large files, without a model.

python benchmarks/documents.py [UNITS ...]
"""

import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from segscore.documents import Document
from segscore.results import Highlight, Result
from segscore.segments import Segment
from segscore_exporters.annotate import annotate

LOW_SCORE_INTERVAL = 5
SOURCE = "Close valve {0} before you open the {1}pressure chamber{2}, and wait for the green light."
TARGET = "Schließen Sie Ventil {0}, bevor Sie die {1}Druckkammer{2} öffnen, und warten Sie."
# The start of the file, a unit, its end, and the pair of tags that every third unit has.
FORMATS = {
    "TMX": (
        '<tmx version="1.4"><header srclang="en"/><body>\n',
        '<tu tuid="{0}"><tuv xml:lang="en"><seg>{1}</seg></tuv>'
        '<tuv xml:lang="de"><seg>{2}</seg></tuv></tu>\n',
        "</body></tmx>\n",
        ('<bpt i="1">&lt;b&gt;</bpt>', '<ept i="1">&lt;/b&gt;</ept>'),
    ),
    "XLIFF": (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file original="a" '
        'datatype="xml" source-language="en" target-language="de"><body>\n',
        '<trans-unit id="{0}"><source>{1}</source><target>{2}</target></trans-unit>\n',
        "</body></file></xliff>\n",
        ('<g id="1">', "</g>"),
    ),
}


def generate_file(path: Path, name: str, unit_count: int) -> None:
    start, unit, end, tags = FORMATS[name]
    with path.open("w", encoding="utf-8") as file:
        file.write(start)
        for number in range(unit_count):
            fields = (number, *(("", "") if number % 3 else tags))
            file.write(unit.format(number, SOURCE.format(*fields), TARGET.format(*fields)))
        file.write(end)


def make_stub_result(segment: Segment) -> Result:
    is_low_score = int(segment.id) % LOW_SCORE_INTERVAL == 0
    highlights = (
        Highlight("target", 14, 20, "major", "mistranslation", 0.9, "Check."),
    ) * is_low_score
    texts = (segment.source, segment.target, segment.source_lang, segment.target_lang)
    return Result(
        segment.file, segment.id, *texts, 40 if is_low_score else 90, highlights=highlights
    )


def measure_annotation(path: Path) -> tuple[float, float]:
    """Annotate `path`, and return the CPU seconds and the process's peak resident MB."""
    started, document = time.process_time(), Document(path)
    with Path(os.devnull).open("wb") as out:
        annotate(document, map(make_stub_result, document.segments()), out)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - started, peak / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    print("| Format | Units | File, MB | Read and write, µs a unit | Peak memory, MB |")
    print("|---|--:|--:|--:|--:|")
    for name in FORMATS:
        for unit_count in map(int, sys.argv[1:] or ("100000", "1000000")):
            with TemporaryDirectory() as directory, ProcessPoolExecutor(1) as fresh_process:
                path = Path(directory, "large")
                generate_file(path, name, unit_count)
                seconds, peak_mb = fresh_process.submit(measure_annotation, path).result()
                file_mb, unit_microseconds = path.stat().st_size / 1e6, seconds / unit_count * 1e6
                print(
                    f"| {name} | {unit_count:,} | {file_mb:.0f} "
                    f"| {unit_microseconds:.0f} | {peak_mb:.0f} |"
                )


if __name__ == "__main__":
    main()
