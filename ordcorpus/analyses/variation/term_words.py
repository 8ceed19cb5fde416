"""Which words can be part of a term."""

from collections.abc import Callable

import numpy as np
import pyarrow.compute as pc

from ordcorpus.analyses.counting.groups import Groups
from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.counting.tagsets import WordRole, plays, pos_test, tagset_of
from ordcorpus.analyses.framework.definition import InputSource
from ordcorpus.analyses.variation.term_names import listed_words
from ordcorpus.errors import UsageError
from ordcorpus.index.segment import Segment
from ordcorpus.language.counting_forms import counting_form
from ordcorpus.messages import advise
from ordcorpus.search.refining import sample
from ordcorpus.search.searching import search
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import Mask, as_mask, gather, strings

_TELLING_WORDS = 20_000
# They are about half of any English text, and a small part of any other.
_LEAST_ENGLISH_SHARE = 0.25
_ENGLISH_BREAKS = """
    a an the this that these those some any no each every either neither both all another other
    others such much many more most few fewer less least several own same enough none
    i me my mine myself we us our ours ourselves you your yours yourself yourselves thou thee thy ye
    he him his himself she her hers herself it its itself they them their theirs themselves
    who whom whose which what whoever whatever whichever someone anyone everyone somebody anybody
    everybody nobody something anything everything nothing
    about above across after against along amid among amongst around as at before behind below
    beneath beside besides between beyond by despite down during except for from in inside into
    like near of off on onto out outside over per since than through throughout till to toward
    towards under unlike until unto up upon versus via with within without
    and or nor but yet so if unless because although though while whilst whereas whether lest
    when whenever where wherever whereby wherein why how however
    be am is are was were been being have has had having hath do does did done doing doth
    can cannot could may might must shall should will would ought let
    not never ever always often sometimes seldom again already almost also only even just still
    too very quite rather well now then once soon today here there away back forth together
    thus hence therefore moreover furthermore nevertheless otherwise indeed instead perhaps else yes
    one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty sixty
    seventy eighty ninety hundred thousand million billion
"""
_CONTRACTION = "^(?:[a-z]+n['’]t|[a-z]+['’](?:m|re|ve|ll|d)|(?:it|he|she|that|there|let)['’]s|s)$"

TypeMask = Callable[[Segment], Mask]


def term_words(
    subcorpus: Subcorpus, pos: str | None, breaks: InputSource
) -> tuple[list[TypeMask], tuple[str, ...]]:
    """Tests that a word of a term passes, and what to say about them."""
    spellings = subcorpus.index.vocabulary("lc").values
    matching = as_mask(pc.match_substring_regex(spellings, r"\p{L}")).copy()
    tests: list[TypeMask] = [lambda segment: gather(matching, segment.ids("lc"))]
    notes: list[str] = []
    if breaks is not None:
        words, notes = listed_words(breaks, "breaks")
        matching &= ~as_mask(pc.is_in(spellings, strings(list(map(counting_form, words)))))
    if pos is not None:
        test = pos_test(subcorpus.index, pos)
        return [*tests, lambda segment: test(segment, None)], tuple(notes)
    if tagset := tagset_of(sample(search(subcorpus, '[kind="word"]'), _TELLING_WORDS, 0)):
        tests.append(
            lambda segment: plays(tagset.roles(segment), WordRole.NOUN | WordRole.ADJECTIVE)
        )
        if "subpos" in subcorpus.index.attributes:
            tests.append(_is_lexical(subcorpus))
    elif breaks is None:
        english = as_mask(pc.is_in(spellings, strings(_ENGLISH_BREAKS.split())))
        words_counted = Items(subcorpus, "lc")
        counts = words_counted.frequencies()[words_counted.vocabulary.ranks]
        if np.dot(counts, english) < _LEAST_ENGLISH_SHARE * counts.sum():
            raise UsageError(
                "terms are found by parts of speech, but most of these words have no tags of "
                "one known set. "
                + advise(
                    "Select one language with {where}, name the tags of nouns and adjectives "
                    "with {pos}, list the words that end a term with {breaks}, or list the terms "
                    "with {names}.",
                    where=_commonest_language(subcorpus),
                )
            )
        matching &= ~english & ~as_mask(pc.match_substring_regex(spellings, _CONTRACTION))
        notes.append(
            "This text has no parts of speech, so terms end at English function words and "
            "numbers, and may hold verbs and adverbs."
        )
    return tests, tuple(notes)


def _is_lexical(subcorpus: Subcorpus) -> TypeMask:
    """IPAdic counts numerals, pronouns and formal nouns such as こと among the nouns."""
    subtags = subcorpus.index.vocabulary("subpos").values
    lexical = ~as_mask(pc.match_substring_regex(subtags, "^(?:数|代名詞|非自立|副詞可能)"))
    return lambda segment: gather(lexical, segment.ids("subpos"))


def _commonest_language(subcorpus: Subcorpus) -> str | None:
    """As a condition, if there are several."""
    if "language" not in subcorpus.index.catalogue.document_fields:
        return None
    groups = Groups(subcorpus, "document.language")
    sizes = zip(groups.words().tolist(), groups.labels.to_pylist(), strict=True)
    known = sorted((words, name) for words, name in sizes if words and name)
    return f"language={known[-1][1]}" if len(known) > 1 else None
