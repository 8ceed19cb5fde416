"""A corpus with a past, as release 074c8eb stored it.

`tests/data/stored/0001-lived-in.json` has its rows, with {root} for the folder of these files. That
release imported `rec` with `--as ord` and both sheets, `texts` with `--lang ru --encoding cp1251`,
and `many.vrt`, from which it removed `y`. Its service took `UPLOADS`.
"""

from tests.support.helpers import eaf, one_after_another, textgrid


def episode(*phrases, findings=False):
    tiers = {
        "Frase": one_after_another(*phrases),
        "Speaker": one_after_another(*["S01"] * len(phrases)),
    }
    return eaf(tiers | ({"ordcorpus findings": [(0, 1, "ERROR look-alike")]} if findings else {}))


FILES = {
    "rec/ordS01-01.eaf": episode("ну *П вот //", "пирок //").encode(),
    "rec/ordS01-02.eaf": episode("да *П нет //", "может быть //", findings=True).encode(),
    "rec/ordS01-02.TextGrid": textgrid({"Phones": one_after_another("d", "a")}).encode(),
    "rec/ordS01-03.eaf": episode("кошки *П спят //", "собаки лают //").encode(),
    "texts/tale.txt": "Жил старик.".encode("cp1251"),
    "many.vrt": b'<doc id="x">\none\n</doc>\n<doc id="y">\ntwo\n</doc>\n',
    "episodes.csv": b"document,place\nordS01-01,home\nordS01-03,work\n",
    "speakers.csv": b"speaker,document,age\nS01,,40\nS01,ordS01-03,41\n",
}
UPLOADS = {
    "ordS01-01.eaf": episode("ну *П вот //", "пирог //"),
    "ordS07-01.eaf": episode("совсем новое //"),
}
