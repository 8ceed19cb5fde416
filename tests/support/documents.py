"""Small books and office documents, built in memory."""

import io
import zipfile

from ordcorpus.errors import OrdcorpusError
from tests.support.text_helpers import read


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def paragraphs(reading):
    return reading.document.text.strip("\n").split("\n\n")


def read_or_raise(path, **options):
    """For `fuzz`, which counts refusals and lets any other error through."""
    if refusal := read(path, **options).refusal:
        raise OrdcorpusError(refusal)


def with_damaged_bytes(content, chance):
    data = bytearray(content)
    for _ in range(chance.choice([1, 2, 8])):
        data[chance.randrange(len(data))] = chance.randrange(256)
    return bytes(data[: chance.choice([None] * 5 + [chance.randrange(len(data))])])
