"""The frames of a treebank's verbs, and the tokens that have them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ordcorpus.analyses.counting.grouped_tokens import GroupedRegions, GroupedTokens
from ordcorpus.errors import UsageError, suggestion
from ordcorpus.util.arrays import NO_INTS, Ints
from ordcorpus.util.tally import group_numbers, tally

COMPLEMENTS = "nsubj,csubj,obj,iobj,ccomp,xcomp"
_NO_COMPLEMENTS = "(none)"

VerbFrame = tuple[str, str]
"""A verb's lemma in small letters, and a frame."""


class Frames:
    def __init__(self, texts: GroupedTokens, relations: str, pos: str) -> None:
        index = texts.index
        if not {"deprel", "pos", "lemma"} <= set(index.attributes):
            raise UsageError(
                "frames are found in dependencies, which this corpus lacks. "
                "Import a CoNLL-U treebank, or give a lexicon as a table."
            )
        self._texts, self._lemmas = texts, index.vocabulary("lemma").values
        tags = index.vocabulary("pos")
        if (tag := tags.find(pos)) is None:
            raise UsageError(
                f'no word is a "{pos}". {suggestion(pos, tags.values.to_pylist()[1:])}'
            )
        labels = _labels(index.vocabulary("deprel").values.to_pylist(), relations)
        self._tag, self._names = tag, sorted(set(labels) - {""})
        self._codes = np.array([self._names.index(label) if label else -1 for label in labels])

    def in_piece(self, piece: GroupedRegions) -> tuple[Ints, list[VerbFrame], Ints]:
        """The verbs among the tokens, the distinct verbs with frames, and each token's number."""
        segment = piece.segment
        if segment.parse is None:
            return NO_INTS, [], NO_INTS
        token_types, positions = piece.token_types(), piece.regions.positions()
        lemmas = segment.ids("lemma")[token_types]
        rows = np.flatnonzero((segment.ids("pos")[token_types] == self._tag) & (lemmas > 0))
        rows = rows[segment.parse.are_parsed(positions[rows])]
        verbs = positions[rows]
        owners, dependents = segment.parse.dependents_of(verbs)
        roles = self._codes[segment.ids("deprel")[segment.stream[dependents]]]
        frames, numbers = _frames(verbs, verbs[owners[roles >= 0]], roles[roles >= 0], self._names)
        pairs = group_numbers([lemmas[rows], numbers])
        firsts = np.unique(pairs, return_index=True)[1]
        spelled = zip(
            self._lemmas.take(lemmas[rows[firsts]]).to_pylist(), numbers[firsts], strict=True
        )
        return rows, [(verb.lower(), frames[frame]) for verb, frame in spelled], pairs

    def counted(self, least: int) -> list[tuple[int, str, str, int]]:
        """Each group, verb and frame with its frequency, if that is at least so high."""
        counts: Counter[tuple[int, str, str]] = Counter()
        for piece in map(self._texts.in_scope, self._texts.subcorpus.scopes):
            rows, pairs, numbers = self.in_piece(piece)
            in_piece = tally([piece.spread(piece.groups)[rows], numbers])
            columns = (column.tolist() for column in (*in_piece.keys, in_piece.counts))
            for group, number, count in zip(*columns, strict=True):
                counts[group, *pairs[number]] += count
        return sorted((*key, count) for key, count in counts.items() if count >= least)

    def numbered(self, piece: GroupedRegions, numbers: dict[VerbFrame, int]) -> Ints:
        """For each token, the number of its verb and frame, or -1."""
        rows, pairs, of_verbs = self.in_piece(piece)
        of_tokens = np.full(piece.regions.lengths.sum(), -1)
        of_tokens[rows] = np.array([numbers.get(pair, -1) for pair in pairs], np.int64)[of_verbs]
        return of_tokens


def _labels(deprels: Sequence[str], relations: str) -> list[str]:
    """What each relation is called in a frame, if it counts. obl takes in obl:agent."""
    bases = [deprel.partition(":")[0] for deprel in deprels]
    if relations.strip().lower() == "all":
        return ["" if base == "punct" else base for base in bases]
    wanted = {name.strip() for name in relations.split(",")}
    known = {*deprels, *bases} - {""}
    if unknown_relations := wanted - known - set(COMPLEMENTS.split(",")):
        unknown = min(unknown_relations)
        raise UsageError(f'unknown relation "{unknown}". {suggestion(unknown, sorted(known))}')
    if not wanted & known:
        raise UsageError(f"no word has any of {relations}. {suggestion('', sorted(known))}")
    pairs = zip(deprels, bases, strict=True)
    return [
        deprel if deprel in wanted else base if base in wanted else "" for deprel, base in pairs
    ]


def _frames(verbs: Ints, owners: Ints, roles: Ints, names: list[str]) -> tuple[list[str], Ints]:
    """The distinct sets of roles, and the number of each verb's."""
    owners, roles = tally([owners, roles]).keys
    firsts, ends = np.searchsorted(owners, verbs), np.searchsorted(owners, verbs, "right")
    last = np.append(roles, -1)
    places = range(int((ends - firsts).max(initial=1)) or 1)
    columns = [np.where(firsts + n < ends, last.take(firsts + n, mode="clip"), -1) for n in places]
    numbers = group_numbers(columns)
    rows = np.unique(numbers, return_index=True)[1]
    frames = (" ".join(names[role] for role in roles[firsts[row] : ends[row]]) for row in rows)
    return [frame or _NO_COMPLEMENTS for frame in frames], numbers
