"""Documents, turns, sentences and structures, from the regions that a file marks."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa

from ordcorpus.formats.tagged.markup import NO_REGIONS, MarkedRegions, Markup
from ordcorpus.ingest.config import StructureRules
from ordcorpus.language.sentences import sentence_breaks
from ordcorpus.language.tokeniser import Tokens
from ordcorpus.model.batch import DETAILS, DOCUMENTS, Batch, detail_rows, sentences_of, table_of
from ordcorpus.model.values import composed, field_name
from ordcorpus.util.arrays import Ints, changes, edges_of, ranges, run_of, sorted_unique, strings


class Assembly:
    """Turns the markup of a stretch of `size` tokens into a batch."""

    def __init__(self, markup: Markup, rules: StructureRules, size: int) -> None:
        self._markup, self._rules = markup, rules
        tagged = _outermost(markup.regions.get(markup.document_tag or "", NO_REGIONS))
        # Tokens outside every document tag make documents too, and an empty file makes one.
        gaps = np.append(0, tagged.ends)
        gaps = gaps[(gaps < np.append(tagged.starts, size)) | (not len(tagged.starts))]
        starts = np.concatenate([tagged.starts, gaps])
        order = np.argsort(starts, kind="stable")
        self._edges = np.append(starts[order], size)
        given = [markup.attributes[tag] for tag in tagged.tags] + [{}] * len(gaps)
        self._fields = [_fields(given[number]) for number in order]

    def edges_of_tags(self, names: Sequence[str]) -> Ints:
        """Where the regions of these names start or end."""
        return sorted_unique(*(edge for s in self._tagged(names) for edge in (s.starts, s.ends)))

    def batch(
        self,
        token_types: pa.Table,
        stream: Ints,
        language: str | None,
        heads: pa.Array | None = None,
    ) -> Batch:
        turn_edges = sorted_unique(self._edges, self.edges_of_tags(self._rules.turns))
        edges = self._sentence_edges(Tokens(token_types, stream, self._edges), turn_edges)
        owners, turns = run_of(self._edges, edges[:-1]), run_of(turn_edges, edges[:-1])
        speakers = self._speakers(turn_edges[:-1])
        sentences = sentences_of(
            stream,
            edges,
            document_id=owners,
            turn=turns - np.searchsorted(turn_edges, self._edges)[owners],
            speaker=speakers.take(turns),
            heads=None if heads is None else pa.ListArray.from_arrays(edges, heads),
        )
        speaking = zip(run_of(self._edges, turn_edges[:-1]), speakers.to_pylist(), strict=True)
        fields = [
            (row, *item)
            for row, of_document in enumerate(self._fields)
            for item in of_document.items()
        ]
        details = {
            "sentences": sentences,
            "speakers": detail_rows("speakers", sorted({pair for pair in speaking if pair[1]})),
            "document_fields": detail_rows("document_fields", fields),
            **self._structures(),
        }
        keys = list(map(field_name, self._rules.document_names))
        names = [_first_of(of_document, keys) for of_document in self._fields]
        documents = table_of(DOCUMENTS, name=names, language=[language] * len(names))
        return Batch(documents, token_types, details)

    def _tagged(self, names: Sequence[str]) -> list[MarkedRegions]:
        wanted = [name.lower() for name in names]
        return [tagged for name, tagged in self._markup.regions.items() if name.lower() in wanted]

    def _sentence_edges(self, tokens: Tokens, turn_edges: Ints) -> Ints:
        """Tags, or else empty lines, or else punctuation end a document's sentences."""
        edges = [turn_edges, self.edges_of_tags(self._rules.sentences)]
        marked = np.zeros(len(self._edges), bool)

        def where_unmarked(positions: Ints) -> Ints:
            return positions[~marked[run_of(self._edges, positions)]]

        for sentences in self._tagged(self._rules.sentences):
            marked[run_of(self._edges, sentences.starts[sentences.starts < sentences.ends])] = True
        if not marked[:-1][np.diff(self._edges) > 0].all():
            paragraphs = self.edges_of_tags(self._rules.paragraphs)
            blanks = np.setdiff1d(self._markup.blank_lines, sorted_unique(turn_edges, paragraphs))
            edges += [where_unmarked(paragraphs), where_unmarked(blanks)]
            marked[run_of(self._edges, blanks)] = True
            edges.append(where_unmarked(sentence_breaks(tokens)))
        return sorted_unique(*edges)

    def _speakers(self, turn_starts: Ints) -> pa.Array:
        """Each turn's speaker, from the innermost tag that names one."""
        starts, ends, tags = _joined(self._tagged(self._rules.turns))
        firsts, lasts = np.searchsorted(turn_starts, starts), np.searchsorted(turn_starts, ends)
        speakers = np.full(len(turn_starts), None)
        for row in np.argsort(starts - ends, kind="stable"):
            if who := first_field(self._markup.attributes[tags[row]], self._rules.speaker_names):
                speakers[firsts[row] : lasts[row]] = who
        return strings(speakers)

    def _structures(self) -> dict[str, pa.Table]:
        """Every region that is more than a sentence or glue, cut where documents end."""
        markup, edges = self._markup, self._edges
        sizes = np.array([len(attributes) for attributes in markup.attributes], np.int64)
        plain = [name.lower() for name in (*self._rules.sentences, *self._rules.glue)]
        kept = {
            name: part
            for name, part in markup.regions.items()
            if name.lower() not in plain or sizes[part.tags].any()
        }
        starts, ends, tags = _joined(list(kept.values()))
        names = np.repeat(np.arange(len(kept)), [len(part.starts) for part in kept.values()])
        firsts = np.minimum(run_of(edges, starts), len(edges) - 2)
        counts = np.maximum(run_of(edges, ends - 1) - firsts, 0) + 1
        owners, rows = ranges(firsts, counts), np.repeat(np.arange(len(starts)), counts)
        order = np.lexsort((starts[rows], owners))
        owners, rows = owners[order], rows[order]
        first_tokens = np.maximum(starts[rows], edges[owners])
        numbers = np.arange(len(rows))
        numbers -= np.maximum.accumulate(np.where(changes(owners), numbers, 0))
        structures = table_of(
            DETAILS["structures"],
            document_id=owners,
            number=numbers,
            name=strings(list(kept)).take(names[rows]),
            first_token=first_tokens - edges[owners],
            tokens=np.minimum(ends[rows], edges[owners + 1]) - first_tokens,
        )
        # A document tag's attributes are the document's fields.
        is_document = np.array([name == markup.document_tag for name in kept], bool)[names[rows]]
        counts = np.where(is_document, 0, sizes[tags[rows]])
        items = ranges(edges_of(sizes)[tags[rows]], counts)
        # Often only documents have attributes, and none is wanted.
        tagged = markup.attributes if len(items) else []
        keys = strings([key for attributes in tagged for key in attributes])
        values = strings(
            [composed(value) for attributes in tagged for value in attributes.values()]
        )
        attributes = table_of(
            DETAILS["structure_attributes"],
            document_id=np.repeat(owners, counts),
            structure=np.repeat(numbers, counts),
            name=keys.take(items),
            value=values.take(items),
        )
        return {"structures": structures, "structure_attributes": attributes}


def first_field(attributes: dict[str, str], names: Sequence[str]) -> str | None:
    """The value of the first of these attributes that has one."""
    return _first_of(_fields(attributes), map(field_name, names))


def _first_of(fields: dict[str, str], keys: Iterable[str]) -> str | None:
    return next(filter(None, map(fields.get, keys)), None)


def _fields(attributes: dict[str, str]) -> dict[str, str]:
    return {field_name(k): composed(v).strip() for k, v in attributes.items() if v.strip()}


def _joined(regions: list[MarkedRegions]) -> tuple[Ints, Ints, Ints]:
    every = [NO_REGIONS, *regions]
    return (
        np.concatenate([part.starts for part in every]),
        np.concatenate([part.ends for part in every]),
        np.concatenate([part.tags for part in every]),
    )


def _outermost(regions: MarkedRegions) -> MarkedRegions:
    outer = regions.starts >= np.append(0, np.maximum.accumulate(regions.ends))[:-1]
    return MarkedRegions(regions.starts[outer], regions.ends[outer], regions.tags[outer])
