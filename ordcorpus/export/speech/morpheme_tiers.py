"""Proposed morphemes as further tiers of a transcript."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from ordcorpus.analyses.speech.morphemes.hosts import Word
from ordcorpus.analyses.speech.morphemes.proposing import Proposer
from ordcorpus.analyses.speech.morphemes.tier_choice import tier_rows
from ordcorpus.errors import counted
from ordcorpus.export.destination import Destination
from ordcorpus.export.speech.stored import StoredTranscript
from ordcorpus.export.speech.transcripts import write_transcript
from ordcorpus.formats.speech.proposed_tiers import HOW_TO_ACCEPT, is_proposed, proposed_names
from ordcorpus.formats.speech.tier_writing import ESTIMATED, has_estimated_times, plain_name
from ordcorpus.formats.speech.time_origins import on_one_clock
from ordcorpus.language.morphemes.morphemes import (
    UNKNOWN_CLASS,
    Division,
    classes_label,
    forms_label,
)
from ordcorpus.model.document import Annotation, Tier
from ordcorpus.search.fields import document_rows
from ordcorpus.search.subcorpus import Subcorpus

# By their types an import knows what the tiers hold, whatever their names.
_WORDS, _MORPHEMES, _CLASSES = "proposed words", "proposed morphemes", "proposed glosses"


_SPEAKER_IN_NAME = re.compile(
    r"(?P<before>.+ - |.+_(?=(?:phrase|word|morph)-))?(?P<content>.+?)(?P<after>@.+)?"
)

_TierKey = tuple[str, int]
"""A name, and how many tiers of the document had it before."""


class _Host(NamedTuple):
    place: int
    """Its number among the annotations of its tier."""
    is_word: bool
    words: list[Word]
    speaker: str | None
    """Its tier's."""


class MorphemeTiers:
    def __init__(
        self, subcorpus: Subcorpus, morpheme_tier: str | None, class_tier: str | None
    ) -> None:
        self.proposer = proposer = Proposer(subcorpus, morpheme_tier, class_tier)
        index = subcorpus.index
        names = index.catalogue.documents["name"].to_pylist()
        self.documents = [names[row] for row in np.flatnonzero(proposer.documents)]
        self._hosts: dict[str, dict[_TierKey, list[_Host]]] = defaultdict(lambda: defaultdict(list))
        for share in proposer.selected:
            hosts, segment = share.hosts.annotations, share.hosts.annotations.segment
            table, tiers = segment.table("tiers"), hosts.numbers("tier")
            keys = _tier_keys(table["name"].to_pylist(), table["document_id"].to_pylist())
            speakers = table["speaker"].to_pylist()
            places = hosts.annotations - np.searchsorted(segment.annotation_numbers("tier"), tiers)
            documents = document_rows(index, segment)[hosts.documents]
            for row in np.flatnonzero(proposer.undivided(share)).tolist():
                words = share.hosts.words[row]
                if any(word.form in proposer.proposals for word in words):
                    is_word = bool(share.hosts.are_words[row])
                    host = _Host(int(places[row]), is_word, words, speakers[tiers[row]])
                    self._hosts[names[documents[row]]][keys[tiers[row]]].append(host)
        word_tiers = Counter(row["name"] for row in tier_rows(index) if row["role"] == "words")
        self._word_tiers = [name for name, _ in word_tiers.most_common()] or ["Words"]

    def write(
        self, transcript: StoredTranscript, stem: str, destination: Destination, to: str
    ) -> None:
        added, message = self._tiers_for(transcript, to)
        if added:
            write_transcript(transcript, stem, destination, to, added, [message])
        else:
            destination.report(transcript.files[0].path, "skipped", message, transcript.name)

    def _tiers_for(self, transcript: StoredTranscript, to: str) -> tuple[list[Tier], str]:
        """The tiers for a transcript, and what the report says of them or of there being none."""
        if not (waiting := self._hosts.get(transcript.name)):
            return [], "it has no word that is still to be divided"
        documents = on_one_clock([file.reader.read(file) for file in transcript.files])
        tiers = [tier for document in documents for tier in document.tiers]
        taken = {tier.name for tier in tiers}
        if any(map(is_proposed, taken)):
            return [], "it has proposed tiers, which may hold corrections; accept or delete them"
        by_key = dict(
            zip(_tier_keys([t.name for t in tiers], [0] * len(tiers)), tiers, strict=True)
        )
        stays_elan = to in ("original", "eaf") and transcript.files[0].reader.has_extension(".eaf")
        added: list[Tier] = []
        for key, hosts in waiting.items():
            above = by_key[key]
            is_linked = stays_elan and above in documents[0].tiers
            made = (self._linked if is_linked else self._side_by_side)(above, hosts)
            made = made if self.proposer.class_tiers else made[:-1]
            for tier, name in zip(made, proposed_names([t.name for t in made], taken), strict=True):
                tier.name, tier.participant = name, above.participant
                tier.type = tier.type if stays_elan or to == "eaf" else None
                taken.add(name)
            added += [tier for tier in made if tier.annotations]
        words = (word for hosts in waiting.values() for host in hosts for word in host.words)
        divided = sum(word.form in self.proposer.proposals for word in words)
        return added, f"morphemes proposed for {counted(divided, 'word')}"

    def notes(self) -> list[str]:
        advice = f"Correct the proposed tiers in ELAN or Praat; {HOW_TO_ACCEPT}."
        return [*self.proposer.notes(), advice]

    def _division(self, word: Word) -> Division:
        proposal = self.proposer.proposals.get(word.form)
        return proposal.division if proposal else ()

    def _new_tiers(self, above: Tier, speaker: str | None = None) -> tuple[Tier, Tier]:
        proposer = self.proposer
        return (
            Tier(_name_like(proposer.morpheme_tiers, above, speaker), type=_MORPHEMES),
            Tier(_name_like(proposer.class_tiers or ["classes"], above, speaker), type=_CLASSES),
        )

    def _linked(self, above: Tier, hosts: list[_Host]) -> list[Tier]:
        """Symbolic subdivisions, which have an order and no times."""
        morphemes, classes = self._new_tiers(above)
        words = Tier(_name_like(self._word_tiers, above), "symbolic_subdivision", type=_WORDS)
        has_words = all(host.is_word for host in hosts)
        words.parent = above
        morphemes.kind, morphemes.parent = "symbolic_subdivision", above if has_words else words
        classes.kind, classes.parent = "symbolic_association", morphemes
        for host in hosts:
            annotation = above.annotations[host.place]
            for word in host.words:
                parent = annotation if has_words else _add_under(annotation, words, word.written)
                for form, category in self._division(word):
                    _add_under(_add_under(parent, morphemes, form), classes, category)
        return [morphemes, classes] if has_words else [words, morphemes, classes]

    def _side_by_side(self, above: Tier, hosts: list[_Host]) -> list[Tier]:
        """An interval needs times, so a word or phrase that has some stays in one: звон-и-л-а."""
        # Without a parent, only the name can tell whose they are.
        morphemes, classes = self._new_tiers(above, hosts[0].speaker)
        stretches: dict[tuple[float, float], list[Word]] = defaultdict(list)
        for host in hosts:
            annotation = above.annotations[host.place]
            if annotation.start is not None and annotation.end is not None:
                stretches[annotation.start, annotation.end] += host.words
        for (start, end), words in stretches.items():
            divisions = list(map(self._division, words))
            forms = (forms_label(d) or w.written for d, w in zip(divisions, words, strict=True))
            categories = (classes_label(division) or UNKNOWN_CLASS for division in divisions)
            morphemes.annotations.append(Annotation(" ".join(forms), start, end))
            classes.annotations.append(Annotation(" ".join(categories), start, end))
        for tier in (morphemes, classes) if has_estimated_times(above) else ():
            tier.name += f" {ESTIMATED}"
        return [morphemes, classes]


def _tier_keys(names: list[str], documents: list[int]) -> list[_TierKey]:
    counters: dict[tuple[str, int], Iterator[int]] = defaultdict(count)
    return [(key[0], next(counters[key])) for key in zip(names, documents, strict=True)]


def _add_under(parent: Annotation, tier: Tier, label: str) -> Annotation:
    tier.annotations.append(Annotation(label, None, None, "inherited", False, False, parent=parent))
    return tier.annotations[-1]


def _name_like(models: list[str], above: Tier, speaker: str | None = None) -> str:
    """The name that annotators would give: mb@Ann under tx@Ann, if they have mb@Bob."""
    own, model = (_SPEAKER_IN_NAME.fullmatch(plain_name(name)) for name in (above.name, models[0]))
    if own is None or model is None:
        return models[0]
    name = f"{own['before'] or ''}{model['content']}{own['after'] or ''}"
    return f"{name}@{speaker}" if speaker and name == model["content"] else name
