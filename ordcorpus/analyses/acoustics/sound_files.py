"""The recordings that an analysis is reading."""

from pathlib import Path
from typing import Self

from ordcorpus.formats.speech.sound import Sound, open_sound

_KEPT_OPEN = 8


class SoundFiles:
    """Keeps the latest ones open, since opening a compressed recording means decoding it."""

    def __init__(self) -> None:
        self._sounds: dict[Path, Sound] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for sound in self._sounds.values():
            sound.close()

    def sound(self, path: Path) -> Sound:
        self._sounds[path] = sound = self._sounds.pop(path, None) or open_sound(path)
        if len(self._sounds) > _KEPT_OPEN:
            self._sounds.pop(next(iter(self._sounds))).close()
        return sound
