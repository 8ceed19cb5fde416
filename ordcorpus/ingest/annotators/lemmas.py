"""Lemmas, and for Russian also tags, each chosen once for a word type."""

from dataclasses import replace

from ordcorpus.ingest.annotating import Annotator
from ordcorpus.language.lemmas import Lemmatiser, has_lemmatiser
from ordcorpus.model.batch import Batch
from ordcorpus.util.parallel import Mapper


class LemmaAnnotator(Annotator):
    def __init__(self, mapper: Mapper) -> None:
        super().__init__(mapper)
        self._lemmatiser = Lemmatiser(mapper)

    def notes(self, language: str) -> list[str]:
        if has_lemmatiser(language):
            return []
        return [f'no lemmas are known for the language "{language}"']

    def annotate(self, batch: Batch) -> Batch:
        return replace(
            batch, token_types=self._lemmatiser.complete(batch.token_types, batch.language)
        )


ANNOTATOR = LemmaAnnotator
