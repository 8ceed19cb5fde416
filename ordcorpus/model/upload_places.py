"""The paths under which a corpus stores the files that were uploaded to the service."""

from pathlib import Path
from urllib.parse import quote, unquote

_CORRECTED = "ordcorpus-corrected"
_NEW = "ordcorpus-uploaded"


def place_for_upload(scratch: Path, home: Path | None) -> Path:
    """The folder to import an upload from. Its path, which the corpus stores, spells out `home`.

    So a corrected file keeps the recording beside the one that it replaces, and the speaker
    that its folder names.
    """
    if home is None:
        return scratch / _NEW
    return scratch.joinpath(_CORRECTED, quote(home.anchor, safe=""), *home.parts[1:])


def home_of(source: Path) -> Path | None:
    """The folder that a transcript was first imported from, unless it was first uploaded."""
    parts = source.parent.parts
    if _CORRECTED in parts:
        anchor, *rest = parts[parts.index(_CORRECTED) + 1 :]
        return Path(unquote(anchor), *rest)
    return None if _NEW in parts else source.parent
