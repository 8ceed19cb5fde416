"""Episodes in the manner of ORD, into which the tests of `check` plant faults."""

from tests.support.speech_helpers import elan, tier

PLACE = ("tier", "start", "rule")
WORDS = ["кошка", "спала", "дома", "потом", "ушла", "рано", "вечером", "снова"]
MARKS = ["", "", " / *П", " (э-э)", " *С", " (...)", " (?)", " по...", " / Маша%"]


def episode(chance, phrases=8):
    """Phrase n lies from 10n + 1 to 10n + 3. The even ones are cut into words and morphemes."""
    tiers = {name: [] for name in ("Frase", "Speaker", "Words", "Morphems", "Morphems-orth")}
    tiers["Voice"] = []
    for n in range(phrases):
        start, words = 10 * n + 1, chance.sample(WORDS, 2)
        mark = chance.choice(MARKS if n % 2 else MARKS[:-1])
        end = chance.choice(["//", "?", "! //", "…"])
        tiers["Frase"].append((start, start + 2, f"{words[0]}{mark} {words[1]} {end}"))
        tiers["Speaker"].append((start, start + 2, ["S01", "F1"][n % 2]))
        tiers["Voice"].append((start, start + 2, "*Л"))
        for at, word in enumerate(words if n % 2 == 0 else (), start):
            tiers["Words"].append((at, at + 1, word))
            tiers["Morphems"] += [(at, at + 0.5, "root"), (at + 0.5, at + 1, "ə")]
            tiers["Morphems-orth"] += [(at, at + 0.5, word[:-1]), (at + 0.5, at + 1, word[-1])]
    return tiers


def change(tiers, name, at, start=0, end=0, label="{}"):
    """Move the edges of the annotation that starts at a time, or reword it."""
    [place] = [n for n, item in enumerate(tiers[name]) if item[0] == at]
    first, last, old = tiers[name][place]
    tiers[name][place] = (first + start, last + end, label.format(old))


LINKED = elan(
    tier("Frase", [(1, 3, "ну вот //"), (4, 6, "да  так //"), (7, 8, "всё //")]),
    tier("Speaker", ["S01", "F1", "S01"], "Frase", "one"),
    tier("Words", [(1, 2, "ну"), (2, 3, "вот")], "Frase", "time"),
)
