"""A dataset's README, whose header tells Hugging Face `datasets` the splits and the types."""

import json
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from ordcorpus.export.datasets.folder import MANIFEST

CARD = "README.md"

_ALWAYS_COUNTED = ("sentence", "position", "tokens", "words")
# Unless pandas is told, it takes the words null and NA for missing values.
_CSV = {"keep_default_na": False, "na_values": [""]}
_READING: dict[str, dict[str, Any]] = {"csv": _CSV, "tsv": _CSV | {"sep": "\t"}}


def card(to: str, unit: str, files: Mapping[str | None, str], schema: pa.Schema) -> bytes:
    """`files` has each set's file or pattern; a dataset that is not split has the set None."""
    names = {None: "train", "dev": "validation"}
    data_files = [{"split": names.get(name, name), "path": path} for name, path in files.items()]
    config = {"config_name": "default", "data_files": data_files, **_READING.get(to, {})}
    if to in ("jsonl", *_READING):
        # Guessed from the first rows, a column's type may not fit the later ones.
        config["features"] = [{"name": field.name, "dtype": _type(field, to)} for field in schema]
    text = [
        f"# A dataset of {unit}",
        f"Exported by ordcorpus. `{MANIFEST}` says from what, and how.",
        '```python\nfrom datasets import load_dataset\n\nload_dataset("path/to/this/folder")\n```',
    ]
    # JSON is YAML too.
    return (f"---\nconfigs: [{json.dumps(config)}]\n---\n\n" + "\n\n".join(text) + "\n").encode()


def _type(field: pa.Field, to: str) -> str:
    """pandas, which reads the CSV, has no dates and no gaps among integers."""
    if pa.types.is_date(field.type):
        return "string" if to in _READING else "date32"
    may_have_gaps = pa.types.is_integer(field.type) and field.name not in _ALWAYS_COUNTED
    if pa.types.is_floating(field.type) or (may_have_gaps and to in _READING):
        return "float64"
    return str(field.type)
