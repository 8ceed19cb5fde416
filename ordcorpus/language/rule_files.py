"""The files that say how a language is written. `docs/laws.md` explains the keys."""

import tomllib
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

import regex

from ordcorpus.errors import UsageError, listing, suggestion
from ordcorpus.messages import advise
from ordcorpus.util.safe_regex import compile_expression

_FOLDER = Path(__file__).with_name("rules")


@dataclass(frozen=True)
class Spelling:
    """Letters that stand for phonemes, perhaps only next to some others. # is a word's edge."""

    letters: str
    phonemes: tuple[str, ...]
    after: str = ""
    before: str = ""


@dataclass(frozen=True)
class Rules:
    name: str
    letters: str
    vowels: str
    rare_letters: str = ""
    rare_vowels: str = ""
    digraphs: list[str] = field(default_factory=list)
    respell: list[list[str]] = field(default_factory=list)
    exceptions: dict[str, int] = field(default_factory=dict)
    least_syllables: int = 0
    from_reading: bool = False
    other_morae: str = ""
    devoiced: str = ""
    voiceless: str = ""
    spellings: list[Spelling] = field(default_factory=list)
    s12: list[str] = field(default_factory=list)
    variants: dict[str, dict[str, Any]] = field(default_factory=dict)

    def variant(self, name: str | None) -> "Rules":
        """A variant's values are appended to the language's."""
        if name is None:
            return self
        if (added := self.variants.get(name.lower().replace("_", "-"))) is None:
            raise UsageError(
                f'{self.name} has no variant "{name}". {suggestion(name, self.variants)}'
            )
        return replace(self, **{key: getattr(self, key) + more for key, more in added.items()})


def supported_languages() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


@cache
def shipped_rules(code: str) -> Rules:
    if code not in supported_languages():
        raise UsageError(
            f'there are no rules for the language "{code}", only for '
            f"{listing(supported_languages())}. "
            + advise("Give your own with {rules}, or count letters.")
        )
    return parsed_rules(tomllib.loads((_FOLDER / f"{code}.toml").read_text("utf-8")), code)


def parsed_rules(keys: dict[str, Any], called: str) -> Rules:
    try:
        _check_keys(keys)
        rows = [spelling for row in keys.get("spellings", ()) for spelling in _spellings(**row)]
        rules = replace(Rules(**keys), spellings=rows)
        for variant in rules.variants.values():
            _check_keys(variant)
        for rule_set in (rules, *map(rules.variant, rules.variants)):
            for pattern, replacement in rule_set.respell:
                compile_expression(pattern)
                # The empty alternative matches, so that the replacement is checked too.
                regex.sub(f"{pattern}|", replacement, "")
        if not all(type(number) is int and number >= 0 for number in rules.exceptions.values()):
            raise ValueError("exceptions must be numbers of syllables")
    except (AttributeError, IndexError, TypeError, ValueError, regex.error) as error:
        raise UsageError(f"{called}: {str(error).rpartition('() ')[2]}") from None
    return rules


def _check_keys(keys: dict[str, Any]) -> None:
    kinds: dict[str, Any] = {key.name: key.type for key in fields(Rules)}
    for key, value in keys.items():
        if key not in kinds:
            raise ValueError(f'unknown key "{key}". {suggestion(key, kinds)}')
        if not isinstance(value, kind := getattr(kinds[key], "__origin__", kinds[key])):
            raise ValueError(f"{key} must be a {kind.__name__}, not {value!r}")


def _spellings(letters: str, phonemes: str, after: str = "", before: str = "") -> list[Spelling]:
    spelled, spoken = letters.split(), phonemes.split(",")
    if len(spelled) != len(spoken):
        raise ValueError(f'spellings: "{letters}" needs {len(spelled)} values, separated by commas')
    pairs = zip(spelled, spoken, strict=True)
    return [Spelling(grapheme, tuple(sounds.split()), after, before) for grapheme, sounds in pairs]
