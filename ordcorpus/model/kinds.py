"""The kinds of token that the code knows. Any other kind is a transcription mark."""

WORD = "word"
FILLER = "filler"
PUNCTUATION = "punctuation"
PAUSE = "pause"
"""The one mark that is known to be silent."""

COUNTED_KINDS = (WORD, FILLER)
"""What lists count, and what "words" means in every total."""

SPEECH_KINDS = (*COUNTED_KINDS, "fragment", "unintelligible", "unknown_word")
"""What a sentence can be made of, even if none of it counts as a word."""

NOT_MARKS = (*COUNTED_KINDS, PUNCTUATION)
