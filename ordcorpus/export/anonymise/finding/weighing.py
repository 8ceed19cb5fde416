"""The network's opinion of each word, weighed with what the rest of its document shows."""

import re

import numpy as np

from ordcorpus.export.anonymise.finding.lexicons import is_given_name
from ordcorpus.export.anonymise.finding.network import likelihoods
from ordcorpus.export.anonymise.finding.pieces import CASELESS, LOWER, TITLE, UPPER, Pieces
from ordcorpus.util.arrays import Floats, Mask

# A missed name costs far more than a lost word.
REPLACED_FROM, DOUBTFUL_FROM = 0.03, 0.003

_POSSIBLE, _SURE = 0.002, 0.7
_TITLES = re.compile(
    "(?i:mrs?|ms|miss|dr|prof|sir|madam|doctor|professor|president|senator|speaker|emperor|aunt"
    "|uncle|mom|dad|god|бог[ау]?|боже|господи)|II+|I[VX]|VI+|X[IV]{2,}"
)
_ABBREVIATIONS = {"т": ("д", "п", "е", "к"), "e": ("g",), "i": ("e",)}
_PARTICLES = {"bin", "ibn", "de", "du", "da", "di", "van", "von", "der", "ибн", "де", "ван", "фон"}
_AND = ("и", "and", "&")
_FEWEST_TO_JUDGE, _MOST_UNKNOWN = 30, 0.4


def are_foreign(pieces: Pieces) -> Mask:
    """The words of documents in some language that the dictionaries do not cover."""
    words = pieces.are_words & (pieces.cases == LOWER)
    unknown = pieces.share(pieces.documents, ~pieces.are_known, words)
    enough = np.bincount(pieces.documents, words)[pieces.documents] >= _FEWEST_TO_JUDGE
    return pieces.are_words & enough & (unknown > _MOST_UNKNOWN)


def weighed(pieces: Pieces, known: Mask, unfamiliar: Mask) -> Floats:
    """Each piece's likelihood of being a name. `known` ones are spelled like someone's name.

    Where words are `unfamiliar`, as in a gloss, it means nothing that no dictionary has one.
    """
    likelihood = likelihoods(pieces)
    is_blind_guess = unfamiliar & (pieces.cases == LOWER) & ~known & ~pieces.are_listed
    is_title = pieces.flags([bool(_TITLES.fullmatch(word)) for word in pieces.words])
    likelihood[is_blind_guess | is_title | _are_in_codes(pieces) | _are_abbreviations(pieces)] = 0

    is_sure, lower = likelihood >= _SURE, pieces.cases == LOWER
    is_ordinary = lower & pieces.are_common
    # Whoever gives names their capitals does not mean one by вера or bill.
    has_capitals = pieces.share(pieces.documents, ~lower, (known | is_sure) & ~is_ordinary) > 0.8
    is_capitalised = (pieces.cases == TITLE) & ~pieces.are_first
    has_capitals |= np.bincount(pieces.forms, is_capitalised)[pieces.forms] > 0
    is_given = pieces.flags([is_given_name(entry) for entry in pieces.entries])
    goes_elsewhere = np.bincount(pieces.forms, likelihood >= REPLACED_FROM)[pieces.forms] > 0
    is_doubtful = known | (likelihood >= DOUBTFUL_FROM) | (is_given & lower & ~has_capitals)
    is_doubtful |= goes_elsewhere & (pieces.sizes > 1) & (likelihood > 0)
    is_evident = _are_written_as_names(pieces, likelihood, is_given & is_capitalised)
    odds = _odds(pieces, known, is_ordinary & has_capitals, is_given)
    likelihood = likelihood * odds / (1 + likelihood * (odds - 1))

    is_sure = likelihood >= _SURE
    is_evident |= known & (pieces.at(-1, is_sure) | pieces.at(1, is_sure))
    is_evident |= pieces.are_addressed & pieces.flags(["固有名詞" in tag for tag in pieces.tags])
    is_evident |= is_given & lower & ~has_capitals & _are_joined_to(pieces, is_sure)
    is_evident |= _rests_of_names(pieces, likelihood)
    is_evident |= _initials(pieces, is_evident | (likelihood >= REPLACED_FROM))
    least = np.select([is_evident, is_doubtful], [REPLACED_FROM, DOUBTFUL_FROM])
    return np.maximum(likelihood, least)


def _odds(pieces: Pieces, known: Mask, is_plainly_no_name: Mask, is_given: Mask) -> Floats:
    """By what to multiply the network's odds. To lose a common word costs more than a rare one."""
    lower = pieces.cases == LOWER
    is_no_ones = pieces.are_common & ~pieces.are_listed & ~pieces.are_used_as_names
    cases = [
        is_plainly_no_name,
        known & ~(lower & pieces.are_common),
        lower & (is_given | ~pieces.are_known),
        is_no_ones,
    ]
    return np.select(cases, [1 / 20, 10, 2, 1 / 4], 1)


def _are_written_as_names(pieces: Pieces, likelihood: Floats, is_capitalised_given: Mask) -> Mask:
    """A well-known name that is nothing else, or a given name with a capital inside a sentence.

    Japanese has no capitals, and its names are often places too, so the network has a small say.
    """
    is_written = (pieces.are_plain_names & (pieces.cases != CASELESS)) | is_capitalised_given
    is_japanese = pieces.flags(["人名" in tag for tag in pieces.tags])
    is_japanese |= (pieces.cases == CASELESS) & pieces.are_listed & ~pieces.are_common
    return (is_written & (likelihood > 0)) | (is_japanese & (likelihood >= _POSSIBLE))


def _are_joined_to(pieces: Pieces, are_names: Mask) -> Mask:
    """Надя и Слава."""
    at, is_and = pieces.at, pieces.flags([word in _AND for word in pieces.words])
    return (at(-1, is_and) & at(-2, are_names)) | (at(1, is_and) & at(2, are_names))


def _rests_of_names(pieces: Pieces, likelihood: Floats) -> Mask:
    """Any word may be a surname, and a particle joins one to a name: Poterin du Motel."""
    at, is_sure = pieces.at, likelihood >= _SURE
    is_particle = pieces.flags([word in _PARTICLES for word in pieces.words])
    is_capitalised = (pieces.cases == TITLE) & (likelihood >= DOUBTFUL_FROM / 2)
    after_name = at(-1, is_sure) | (at(-1, is_particle) & at(-2, is_sure))
    is_surname = is_capitalised & after_name & ~at(-1, pieces.are_possessive)
    # ロバート・コットン
    is_dot = pieces.flags([word in "・=＝" for word in pieces.words])
    is_katakana = pieces.flags(["katakana" in entry.classes for entry in pieces.entries]) & ~is_dot
    is_surname |= is_katakana & at(-1, is_dot) & at(-2, is_sure & is_katakana)
    return is_surname | (is_particle & at(1, is_sure | is_surname))


def _initials(pieces: Pieces, are_names: Mask) -> Mask:
    """Capitals with full stops before a name or, two of them, after one: Иванов А. С."""
    at = pieces.at
    stops = pieces.flags([word == "." for word in pieces.words])
    is_caseless = pieces.share(pieces.documents, pieces.cases == TITLE, pieces.are_words) == 0
    letters = (pieces.cases == np.where(is_caseless, LOWER, UPPER)) & (pieces.sizes == 1)
    letters &= at(1, stops) & ~_are_abbreviations(pieces)
    names = are_names & (pieces.sizes > 1)
    before = letters & at(2, names)
    after = letters & at(-1, names) & at(2, letters)
    is_and = pieces.flags([word in _AND for word in pieces.words])
    shares_surname = at(2, is_and) & at(3, before)
    return before | after | (letters & (at(2, before) | at(-2, after) | shares_surname))


def _are_abbreviations(pieces: Pieces) -> Mask:
    """The letters of т. д. and e.g. are no initials."""
    before_stop = pieces.at(1, pieces.flags([word == "." for word in pieces.words]))
    opens = np.zeros(len(pieces.stream), bool)
    for first, seconds in _ABBREVIATIONS.items():
        is_first = pieces.flags([word == first for word in pieces.words]) & before_stop
        opens |= is_first & pieces.at(2, pieces.flags([word in seconds for word in pieces.words]))
    return opens | pieces.at(-2, opens)


def _are_in_codes(pieces: Pieces) -> Mask:
    """The S of S35 is no initial, nor is the П of ORD's pause, *П."""
    touches = (pieces.ends[:-1] == pieces.starts[1:]) & (np.diff(pieces.texts) == 0)
    digits = pieces.flags([word.isdigit() for word in pieces.words])
    by_digit = np.append(False, digits[:-1] & touches) | np.append(digits[1:] & touches, False)
    stars = pieces.flags([word == "*" for word in pieces.words])
    is_mark = np.append(False, stars[:-1] & touches) & (pieces.sizes == 1)
    return (is_mark | (by_digit & (pieces.sizes < 3))) & (pieces.cases != CASELESS)
