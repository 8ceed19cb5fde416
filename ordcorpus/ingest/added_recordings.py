"""The recordings that were added in the browser, and the transcripts that name them."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from ordcorpus.formats.speech.recordings import is_recording_name, recording_name
from ordcorpus.model.document import Media


class AddedRecordings:
    def __init__(self, folder: Path, links: Mapping[Path, Sequence[Media]]) -> None:
        """`links` has those of every transcript of the corpus."""
        self._links = links
        self._namesakes = Counter(transcript.stem.casefold() for transcript in links)
        self._contested = _contested_names(links)
        self._recordings: dict[str, set[Path]] = defaultdict(set)
        for path in folder.rglob("*"):
            if is_recording_name(path.name):
                self._recordings[path.stem.casefold()].add(path)

    def folders_for(self, transcript: Path) -> list[Path]:
        return list(dict.fromkeys(path.parent for path in self.named_by(transcript)))

    def named_by(self, transcript: Path) -> list[Path]:
        """Those that it links to, or that have its name.

        Where recordings or transcripts share a name, or links to different recordings do, only a
        folder called like its own will do.
        """
        names = (*map(recording_name, self._links.get(transcript, ())), transcript.name)
        has_namesakes, found = self._namesakes[transcript.stem.casefold()] > 1, []
        for name in names:
            recordings = sorted(self._recordings.get(stem := Path(name).stem.casefold(), ()))
            folders = list({path.parent for path in recordings})
            if has_namesakes or stem in self._contested or len(folders) > 1:
                folders = [folder for folder in folders if folder.name == transcript.parent.name]
            found += [path for path in recordings if [path.parent] == folders]
        return found


def _contested_names(links: Mapping[Path, Sequence[Media]]) -> set[str]:
    """Those that transcripts in several folders link to, unless by one and the same full path."""
    folders: dict[str, set[Path]] = defaultdict(set)
    targets: dict[str, set[str | Path]] = defaultdict(set)
    for transcript, own in links.items():
        for link in own:
            stem = Path(recording_name(link)).stem.casefold()
            is_full_path = re.match(r"(file:|[A-Za-z]:)?[/\\]+[^./\\].*[/\\]", link.url or "")
            folders[stem].add(transcript.parent)
            targets[stem].add(link.url if link.url and is_full_path else transcript.parent)
    return {stem for stem in folders if len(folders[stem]) > 1 and len(targets[stem]) > 1}
