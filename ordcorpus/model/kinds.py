"""The kinds of token that the code knows. Any other kind is a transcription mark."""

WORD = "word"
FILLER = "filler"
PUNCTUATION = "punctuation"
PAUSE = "pause"
"""The one mark that is known to be silent."""

COUNTED_KINDS = (WORD, FILLER)
"""What lists count, and what "words" means in every total."""

NOT_MARKS = (*COUNTED_KINDS, PUNCTUATION)
