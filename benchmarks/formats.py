"""python -m benchmarks.formats: time each format's reader and import beside its library's parse."""

import csv
import json
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click
import docx
import pylangacq
import pypdfium2
import pysubs2
from lxml import etree, html

import ordcorpus
from benchmarks.measuring import (
    COMMAND,
    INPUT_FOLDER,
    compile_package,
    median_seconds,
    print_table,
    seconds_and_peak_bytes,
)
from ordcorpus.ingest.importer_files import load_importer
from ordcorpus.ingest.readers.records import RecordReader
from ordcorpus.ingest.readers.texts import Mappers, TextSource
from ordcorpus.ingest.readers.transcripts import read_annotations

TIMES = 10


def _xml(path: Path) -> object:
    return list(etree.parse(path, etree.XMLParser(resolve_entities=False)).getroot().itertext())


def _epub(path: Path) -> object:
    with zipfile.ZipFile(path) as book:
        pages = [name for name in book.namelist() if name.endswith(("html", "htm"))]
        return [html.fromstring(book.read(name)).xpath("string()") for name in pages]


def _pdf(path: Path) -> str:
    return "".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))


def _csv(path: Path) -> object:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def _repeat_lines(first: bytes, path: Path, new: Path) -> None:
    """All from the first line that starts so."""
    head, start, body = path.read_bytes().replace(b"@End", b"").partition(b"\n" + first)
    new.write_bytes(head + (start + body.rstrip() + b"\n") * TIMES)


def _repeat_children(tag: str, path: Path, new: Path) -> None:
    tree = etree.parse(path)
    for holder in list(tree.iter(f"{{*}}{tag}")):
        holder.extend([deepcopy(child) for _ in range(TIMES - 1) for child in holder])
    tree.write(new, encoding="utf-8")


def _repeat_cues(path: Path, new: Path) -> None:
    cues, whole = pysubs2.load(str(path)), pysubs2.SSAFile()
    length = cues[-1].end
    for _ in range(TIMES):
        whole += deepcopy(cues)
        cues.shift(ms=length)
    whole.save(str(new))


def _repeat_segments(path: Path, new: Path) -> None:
    segments = json.loads(path.read_bytes())["segments"]
    new.write_text(json.dumps({"segments": segments * TIMES}), "utf-8")


def _repeat_pages(path: Path, new: Path) -> None:
    whole = pypdfium2.PdfDocument.new()
    for _ in range(TIMES):
        whole.import_pages(pypdfium2.PdfDocument(path))
    whole.save(new)


class Format(NamedTuple):
    library: str
    parse: Callable[[Path], object]
    repeat: Callable[[Path, Path], None] | None = None


FORMATS = {
    "chat": Format(
        "pylangacq",
        lambda path: pylangacq.read_chat(str(path)).words(),
        partial(_repeat_lines, b"*"),
    ),
    "exmaralda": Format("lxml", _xml),
    "transcriber": Format("lxml", _xml, partial(_repeat_children, "Episode")),
    "tei_speech": Format("lxml", _xml, partial(_repeat_children, "body")),
    "flextext": Format("lxml", _xml, partial(_repeat_children, "paragraphs")),
    "toolbox": Format(
        "str.split", lambda path: path.read_text("utf-8").split(), partial(_repeat_lines, b"\\ref")
    ),
    "subtitles": Format("pysubs2", lambda path: pysubs2.load(str(path)), _repeat_cues),
    "whisper": Format("json", lambda path: json.loads(path.read_bytes()), _repeat_segments),
    "tei": Format("lxml", _xml, partial(_repeat_children, "body")),
    "fb2": Format("lxml", _xml, partial(_repeat_children, "body")),
    "epub": Format("lxml", _epub),
    "docx": Format(
        "python-docx", lambda path: [p.text for p in docx.Document(str(path)).paragraphs]
    ),
    "pdf": Format("pypdfium2", _pdf, _repeat_pages),
    "table": Format("csv", _csv, partial(_repeat_lines, b"")),
}


def _read(name: str, path: Path) -> object:
    """The reader alone, without tokens, tags or a store."""
    importer = load_importer(name)
    if not isinstance(importer.reader, RecordReader):
        return read_annotations(path.read_bytes(), path)
    source = TextSource(path, path.stem, importer, [], 1 << 20, 1 << 20, Mappers(map, map))
    return list(importer.reader.records(source))


def _readable(name: str, folder: Path) -> Iterator[Path]:
    """The files that both sides read."""
    for path in sorted(folder.iterdir()):
        with suppress(Exception):
            FORMATS[name].parse(path)
            _read(name, path)
            yield path


def _import(name: str, paths: list[Path], work: Path) -> tuple[int, float, int]:
    """Words, seconds and megabytes."""
    shutil.rmtree(corpus := work / "formats.ordc", ignore_errors=True)
    command = [*COMMAND, "import", str(corpus), *map(str, paths), "--as", name, "--new"]
    seconds, peak = seconds_and_peak_bytes(command)
    return sum(row["words"] for row in ordcorpus.open(corpus).documents()), seconds, peak >> 20


def _speeds(name: str, paths: list[Path], work: Path) -> str:
    library, parse, _ = FORMATS[name]
    bare = median_seconds(lambda: list(map(parse, paths)), 3)
    ours = median_seconds(lambda: [_read(name, path) for path in paths], 3)
    words, seconds, peak = _import(name, paths, work)
    return (
        f"{name} | {len(paths)} | {words:,} | {library} | {bare:.3f} | {ours:.3f} | "
        f"{ours / bare:.1f} | {seconds:.1f} | {peak:,}"
    )


def _growth(name: str, paths: list[Path], work: Path) -> Iterator[str]:
    if repeat := FORMATS[name].repeat:
        # Most of a PDF's bytes may be pictures.
        largest = max(paths, key=lambda p: len(_pdf(p)) if name == "pdf" else p.stat().st_size)
        repeat(largest, repeated := work / f"repeated{largest.suffix}")
        both = (largest, repeated)
        small, large = (median_seconds(partial(_read, name, path), 1) for path in both)
        (_, before, _), (words, after, peak) = (_import(name, [path], work) for path in both)
        yield f"{name} | {words:,} | {large / small:.1f} | {before:.1f} | {after:.1f} | {peak:,}"


@click.command()
@click.argument("files", type=INPUT_FOLDER)
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
def main(files: Path, work: Path) -> None:
    """Measure FILES, which has a folder named for each importer. A table has a column "text"."""
    compile_package()
    work.mkdir(parents=True, exist_ok=True)
    folders = [files / name for name in FORMATS if (files / name).is_dir()]
    found = {f.name: paths for f in folders if (paths := list(_readable(f.name, f)))}
    print_table(
        "Importer | Files | Words | Library | Its parse | Our reader | Ratio | Import | Peak MB",
        (_speeds(name, paths, work) for name, paths in found.items()),
    )
    print_table(
        "Importer | Words | Reader, times as long | Import before | after | Peak MB",
        (row for name, paths in found.items() for row in _growth(name, paths, work)),
    )


if __name__ == "__main__":
    main()
