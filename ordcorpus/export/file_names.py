"""File names that are safe and distinct on Windows, macOS and Linux."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from ordcorpus.model.values import composed
from ordcorpus.util.paths import is_unfit_for_windows

# A leading dot hides a file, and a spreadsheet takes the other leading signs for a formula.
_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f]|^[ .=+@-]|[ .]\Z')
_LONGEST_BYTES = 180


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """A stem for each name. A name that is safe as it stands has first claim on itself.

    >>> file_stems(["a/b", "a_b", "CON", "A_B"])
    {'A_B': 'A_B', 'a_b': 'a_b_2', 'CON': '_CON', 'a/b': 'a_b_3'}
    """
    return _distinct({name: name for name in names})


def stems_in_folders(sources: Mapping[str, Path]) -> dict[str, str]:
    """For each name, its source file's stem inside a folder named like the source's.

    >>> stems_in_folders({"u1": Path("x/ann/u1.eaf"), "bob/u1": Path("x/bob/u1.eaf")})
    {'u1': 'ann/u1', 'bob/u1': 'bob/u1'}
    """
    by_folder: dict[str, dict[str, str]] = defaultdict(dict)
    for name, path in sources.items():
        by_folder[composed(path.parent.name)][name] = composed(path.stem)
    return {
        name: f"{safe_folder}/{stem}"
        for folder, safe_folder in file_stems(by_folder).items()
        for name, stem in _distinct(by_folder[folder]).items()
    }


def _distinct(spellings: Mapping[str, str]) -> dict[str, str]:
    wanted = {name: _safe(spelling) for name, spelling in spellings.items()}
    spared, taken, stems = set(map(_folded, wanted.values())), set(), {}
    for name in sorted(wanted, key=lambda name: (wanted[name] != name, name)):
        stem, number = wanted[name], 1
        while _folded(stem) in taken or (number > 1 and _folded(stem) in spared):
            number += 1
            stem = f"{wanted[name]}_{number}"
        taken.add(_folded(stem))
        stems[name] = stem
    return stems


def _safe(name: str) -> str:
    short = name.encode(errors="replace")[:_LONGEST_BYTES].decode(errors="ignore")
    stem = _UNSAFE.sub("_", short)
    return f"_{stem}" if not stem or is_unfit_for_windows(stem) else stem


def _folded(stem: str) -> str:
    return composed(stem.upper().casefold())
