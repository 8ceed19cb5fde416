"""The names of columns and measures, as a page or a plot says them."""

SPELLINGS = {
    "log_dice": "logDice",
    "log_likelihood": "log-likelihood",
    "t_score": "t-score",
    "z_score": "z-score",
    **{name: name.upper() for name in ("dp", "arf", "mi", "mi3", "lrc", "ttr", "sd", "ml")},
}


def in_words(name: str) -> str:
    """
    >>> in_words("log_dice"), in_words("per_million")
    ('logDice', 'per million')
    """
    return SPELLINGS.get(name, name.replace("_", " "))
