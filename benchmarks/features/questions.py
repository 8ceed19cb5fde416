"""What each analysis is asked: its defaults, and what it cannot do without."""

from pathlib import Path
from typing import Any

from benchmarks.features.asking import Question
from benchmarks.features.inputs import Inputs

_ENGLISH, _RUSSIAN = {"lang": "en"}, {"lang": "ru"}
_WORKS = {"per": "work"}
_AUTHORS = {**_WORKS, "label": "author"}
_COMMON_WORD = {"query": "time"}


def questions(inputs: Inputs) -> dict[str, Question]:
    on_text: dict[str, dict[str, Any]] = {
        "accuracy": {"gold": inputs.corrected},
        "arens": _ENGLISH,
        "authorship": {"author": "a0", **_AUTHORS},
        "circumcollocates": _COMMON_WORD,
        "classify": _AUTHORS,
        "codes": {},
        "collexemes": {"query": '"very" a:[]'},
        "collocates": _COMMON_WORD,
        "count": {"query": '[pos="JJ"] [pos="NN.*"]', "per": "genre"},
        "dispersion": {},
        "documents": {},
        "compare-words": {"first": "time", "second": "day", "limit": 50},
        "headwords": {"words": ["time", "day", "take place"], "limit": 50},
        "entry": {"expressions": ["time"]},
        "features": _WORKS,
        "freq": {},
        "grammar": {"characters": 300_000},
        "graphemes": _ENGLISH,
        "growth": {},
        "info": {},
        "keywords": {"where": ["author=a0"]},
        "kwic": {**_COMMON_WORD, "sort": "right"},
        "menzerath": _ENGLISH,
        "motif-attributes": _ENGLISH,
        "motifs": _ENGLISH,
        "ngrams": {"length": 3, "limit": 1000},
        "overlap": _WORKS,
        "quality": {},
        "similar": {"word": "time", "limit": 50},
        "readability": _ENGLISH,
        "sentence-lengths": {},
        "sequences": _COMMON_WORD,
        "spectrum": {},
        "sql": {"statement": "SELECT pos, count(*) FROM token GROUP BY pos"},
        "term-patterns": {"per": "year"},
        "terms": {"per": "year"},
        "utility": {},
        "vocabulary": {},
        "word-lengths": _ENGLISH,
    }
    on_speech: dict[str, dict[str, Any]] = {
        "annotations": {"limit": 1000},
        "diff": {"document": "ordS01-01"},
        "history": {},
        "durations": {"tier": "Words"},
        "morphemes": {},
        "phonemes": _RUSSIAN,
        "phonosemantics": {"ratings": inputs.ratings},
        "recordings": {},
        "transitions": {},
        "syllable-types": _RUSSIAN,
        "timing": {"per": "speaker"},
    }
    on_tables: dict[str, tuple[Path, dict[str, Any]]] = {
        "axes": (inputs.features, {"axis": ["author", "year"]}),
        "contrast": (inputs.features, {"label": "author"}),
        "dendrogram": (inputs.features, {"label": "author"}),
        "explore": (inputs.features, {"label": "author"}),
        "fit": (inputs.frequencies, {"model": "all"}),
        "pseudowords": (inputs.ratings, {"profile": ["good=2"]}),
        "script-complexity": (inputs.characters, {}),
        "script-uncertainty": (inputs.spellings, {}),
        "senses": (inputs.senses, {}),
        "valency": (inputs.frames, _RUSSIAN),
    }
    asked = {
        "acoustics": (inputs.sound, {"query": '<phones="i|ɑ|u"/>'}),
        **{command: (inputs.text, options) for command, options in on_text.items()},
        **{command: (inputs.speech, options) for command, options in on_speech.items()},
        **on_tables,
    }
    return {command: Question(command, *asked[command]) for command in sorted(asked)}
