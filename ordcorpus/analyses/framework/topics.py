"""The headings under which `--help`, the pages and the reference list the analyses."""

from enum import StrEnum


class Topic(StrEnum):
    """The topics, in the order in which they are listed."""

    WORDS = "Words and phrases"
    SPEECH = "Speech"
    CONTENTS = "What the corpus holds"
    VOCABULARY = "Vocabulary and the quality of texts"
    LAWS = "Lengths, sounds and quantitative laws"
    STYLE = "Style and authorship"
    VARIATION = "Meaning, variation and change"
    FITTING = "Fitting models"
