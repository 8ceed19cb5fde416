"""The names of columns and measures, as a page or a plot says them."""

SPELLINGS = {
    "log_dice": "logDice",
    "log_likelihood": "log-likelihood",
    "t_score": "t-score",
    "z_score": "z-score",
    "dp_norm": "normalised DP",
    "juilland_d": "Juilland's D",
    **{name: name.upper() for name in ("dp", "arf", "mi", "mi3", "lrc", "ttr", "sd", "ml")},
}
_COMMANDS = {"freq": "Frequencies", "ngrams": "N-grams", "count": "Hits"}


def in_words(name: str) -> str:
    """
    >>> in_words("log_dice"), in_words("per_million")
    ('logDice', 'per million')
    """
    return SPELLINGS.get(name, name.replace("_", " "))


def command_in_words(command: str) -> str:
    """
    >>> command_in_words("freq"), command_in_words("syllable-types")
    ('Frequencies', 'Syllable types')
    """
    return _COMMANDS.get(command, command.replace("-", " ").capitalize())
