"""Which fields an anonymised dataset keeps, and which of them stand for people."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.export.anonymise.finding.lexicons import entry_of
from ordcorpus.export.anonymise.naming import NamePolicy
from ordcorpus.formats.tagged.conllu import EMPTY_NODE, MULTIWORD
from ordcorpus.search.fields import Field, find_field, short_name
from ordcorpus.util.arrays import Mask, as_numpy, strings

GRAMMATICAL_FIELDS = ("s.type", "syntagma.complete", f"{EMPTY_NODE}.id", f"{EMPTY_NODE}.deps")

CHAT_ROLES = re.compile(
    "(?:Target_)?(?:Child|Adult)|(?:Grand)?(?:[Mm]other|[Ff]ather)|Sister|Brother|Sibling|Relative"
    "|Investigator|Participant|Caretaker|Teacher|Student|Visitor|Friend|Playmate|Unidentified"
)
"""CHAT files often give these in place of a speaker's name too."""

_PEOPLE = (
    "who|speaker|subject|participant|informant|interviewer|annotator|"
    "информанта?|говорящий|говорящего|話者"
)
_HARMLESS = (
    "gender|sex|age|agegroup|education|role|genre|register|style|type|texttype|"
    "lang|language|year|decade|century|"
    "пол|возраст|возрастнаягруппа|образование|роль|жанр|стиль|тип|язык|год|век|"
    "性別|年齢|年代|学歴|ジャンル|言語|年"
)
_OWNERS = f"{_PEOPLE}|author|автора?"
_NAMES = "(?:first|last|sur|full|nick|given|family|middle|real|user)names?"
_NAMES += "|(?:фио|фамилия|имя|отчество)+|名前|氏名|姓名?"
_PERSONAL_NAME = rf"(?:{_OWNERS})?(?:{_NAMES})(?:{_OWNERS})?|(?:{_OWNERS})names?|author|автор|著者"
_USUAL_NAMES = {"given<1500", "surname<2000", "listed=Name", "listed=Surn"}
_OF_THE_TOKEN_ALONE = re.compile(
    "(?:Spaces?(?:After|Before)|Align(?:Begin|End)|Lang|M?Gloss|L?Translit|MSeg|Correct[A-Z]\\w*"
    "|Features|TokenKind|Pos|Subpos|Conjugation|Form|Reading|Bunsetu\\w+|LUWBILabel|LUWPOS)="
)


def harmless_misc(values: pa.Array) -> pa.Array:
    """CoNLL-U's last column, without what may tell of other tokens: he is Entity=Lord_Byron."""
    encoded = values.dictionary_encode()
    items = (value.split("|") for value in encoded.dictionary.to_pylist())
    kept = ["|".join(filter(_OF_THE_TOKEN_ALONE.match, listed)) or None for listed in items]
    return strings(kept).take(encoded.indices)


def kept_fields(naming: NamePolicy, requested: Iterable[str]) -> dict[str, Field]:
    """No list could name every field that identifies someone, so the harmless ones are listed."""
    wanted = {find_field(naming.index, name).name for name in requested}
    return {
        name: field
        for name, field in naming.fields.items()
        if name in wanted
        or name in GRAMMATICAL_FIELDS
        # These are tokens in all but name, and their text is treated as any token's.
        or name.startswith((f"{MULTIWORD}.", f"{EMPTY_NODE}."))
        or is_of_people(field)
        or is_harmless(field)
    }


def is_harmless(field: Field) -> bool:
    return _is_named(field, rf"(?:{_OWNERS})?(?:{_HARMLESS})(?:{_OWNERS})?")


def are_categories(values: pa.Array) -> Mask:
    """Which values of a harmless field are plain words, whose capitals mean nothing: Nurse."""
    encoded = values.fill_null("").dictionary_encode()
    words = (re.findall(r"[^\W_]+", value) for value in encoded.dictionary.to_pylist())
    are_plain = [0 < len(listed) < 3 and all(map(_is_category, listed)) for listed in words]
    return np.array(are_plain, bool)[as_numpy(encoded.indices)]


def _is_category(word: str) -> bool:
    entry = entry_of(word)
    is_usual_name = _USUAL_NAMES.intersection(entry.classes)
    return entry.is_common and not is_usual_name and word.lower() != word.upper()


def is_of_people(field: Field) -> bool:
    """Whether it holds speakers' codes. A subject such as S35 is a person, and physics is none."""
    if _is_named(field, "subject") and field.column is not None:
        return bool(pc.any(pc.match_substring_regex(field.column, r"\d")).as_py())
    return _is_named(field, _PEOPLE)


def holds_personal_names(field: Field) -> bool:
    """The bare `name` of anything but a speaker may be a title."""
    pattern = f"{_PERSONAL_NAME}|names?" if field.level == "speaker" else _PERSONAL_NAME
    return _is_named(field, pattern)


def _is_named(field: Field, pattern: str) -> bool:
    """Whether a field's name fits, ignoring case and punctuation: Ф.И.О. is фио."""
    return bool(re.fullmatch(pattern, re.sub(r"[\W_]+", "", short_name(field).lower())))
