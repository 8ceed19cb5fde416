"""The folders of data that come with ordcorpus, such as `importers` and `sample_data`."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def bundled_folder(name: str) -> Path:
    """An installation has it inside the package, and the source folder has it beside the package.

    >>> (bundled_folder("importers") / "ord.toml").is_file()
    True
    """
    is_installed = (_PACKAGE / "importers").is_dir()
    return (_PACKAGE if is_installed else _PACKAGE.parent) / name
