"""The other forms of a name: by the dictionary where it knows one, and by stem and ending."""

import re
from collections.abc import Iterator

from ordcorpus.language.tagging.russian_dictionary import russian_morphology

_RUSSIAN = re.compile("[а-яё]+")
_ENDINGS = ("[аяоеиыуюйь]", "[аяоеиыуюйь]{2}", "[оеыиая][мх]", "[ое]го|[ое]му|[аяыи]ми")
_SUFFIX = re.compile(f"(?:ин|ын|ов|ев)?(?:{'|'.join(_ENDINGS)})?|(?<=[a-z])e?s")
_CONSONANT = "[бвгджзклмнпрстфхцчшщ]"
_PERSONAL, _OTHER = {"Name", "Surn", "Patr"}, {"Geox", "Orgn", "Trad"}

_LETTERS = "абвгдеёжзийклмнопрстуфхцчшщъыьэюя"
_ROMANISATIONS = [
    str.maketrans(dict(zip(_LETTERS, latin.split(","), strict=True)))
    for latin in (
        "a,b,v,g,d,e,e,zh,z,i,y,k,l,m,n,o,p,r,s,t,u,f,kh,ts,ch,sh,shch,,y,,e,yu,ya",
        "a,b,v,g,d,e,e,zh,z,i,i,k,l,m,n,o,p,r,s,t,u,f,kh,ts,ch,sh,shch,,y,,e,iu,ia",
        "a,b,v,g,d,e,yo,zh,z,i,j,k,l,m,n,o,p,r,s,t,u,f,h,c,ch,sh,sch,,y,,e,ju,ja",
        "a,b,v,g,d,e,ë,ž,z,i,j,k,l,m,n,o,p,r,s,t,u,f,x,c,č,š,šč,,y,,è,ju,ja",
    )
]


def romanised(name: str) -> set[str]:
    """A Russian name in lower case, as a translation or a transliteration may have it.

    >>> sorted(romanised("катя")), romanised("kate")
    (['katia', 'katja', 'katya'], set())
    """
    is_russian = len(name) > 3 and _RUSSIAN.fullmatch(name)
    return {name.translate(letters) for letters in _ROMANISATIONS if is_russian}


def declined(name: str) -> set[str]:
    """The singular forms of the Russian names that a word in lower case may be a form of.

    The plural and the vocative are too often other words: свет, полей.

    >>> sorted(declined("льва"))
    ['лев', 'льва', 'льве', 'львом', 'льву']
    """
    if not _RUSSIAN.fullmatch(name):
        return set()
    return {
        form.word
        for reading in russian_morphology().parse(name)
        if reading.is_known and reading.tag.grammemes & (_PERSONAL | _OTHER)
        for form in reading.lexeme
        if not form.tag.grammemes & {"plur", "voct", "Infr"}
        and form.tag.gender == reading.tag.gender
    }


def is_unknown_russian(word: str) -> bool:
    return bool(_RUSSIAN.fullmatch(word)) and not russian_morphology().word_is_known(word)


def stems(name: str) -> set[str]:
    """What a name in lower case may be without its ending, with and without a fleeting vowel.

    >>> {"кравец", "кравц"} <= stems("кравец") & stems("кравцем")
    True
    """
    bare = {name, *(re.sub(f"(?:{ending})$", "", name) for ending in _ENDINGS)}
    return {stem for form in bare for stem in _with_fleeting_vowel(form) if len(stem) > 1}


def _with_fleeting_vowel(stem: str) -> Iterator[str]:
    yield stem
    if full := re.fullmatch("(.*[аяоеиыуюэ].*)[ео]([кцл])", stem):
        yield from (f"{full[1]}{sign}{full[2]}" for sign in ("", "ь", "й"))
    elif short := re.fullmatch(f"(.+?)(?:[ьй]|(?<={_CONSONANT}))([кцл])", stem):
        yield from (f"{short[1]}{vowel}{short[2]}" for vowel in "ео")


def possible_stems(word: str) -> Iterator[str]:
    """The beginnings that leave an ending or a possessive suffix, longest first."""
    return (word[:end] for end in range(len(word), 1, -1) if _SUFFIX.fullmatch(word, end))
