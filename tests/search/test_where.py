"""Conditions on fields, and counting for each value of a field."""

import random
from datetime import date

import pyarrow as pa
import pytest

from ordcorpus.errors import UsageError
from ordcorpus.search.filters import Filter
from tests.support.helpers import rows

DATES = ["2008-12-31", "2009-03-21", "2009-03-21 14:30:00", "2009-04"]


def passing(condition, values, **options):
    condition = Filter.parse(condition) if isinstance(condition, str) else condition
    mask = condition.passes(pa.array(values, pa.string()), **options)
    return [value for value, passes in zip(values, mask, strict=True) if passes]


@pytest.mark.parametrize(
    ("condition", "values", "expected"),
    [
        ("sex=f", ["F", "f", "M", None], ["F", "f"]),
        ("'sex=Ж'", ["ж", "м"], ["ж"]),
        ("sex != F", ["F", "M", None, "", " "], ["M"]),
        ("sex=*", ["F", None, ""], ["F"]),
        ("town=Tver|mos*", ["Tver", "Moscow", "Omsk"], ["Tver", "Moscow"]),
        ('tag="a|b*"', ["a", "a|b*", "b"], ["a|b*"]),
        ("age=40", ["40", "40.0", "040", "4"], ["40", "40.0", "040"]),
        ("age>=40", ["9", "40", "100", None, ""], ["40", "100"]),
        ("height<1,7", ["1.65", "1.8"], ["1.65"]),
        ("height=1,8", ["1.65", "1.80"], ["1.80"]),
        ("words>1000", ["999", "1001", "20000"], ["1001", "20000"]),
        ("day>=2009", DATES, DATES[1:]),
        ("day<=2009-03", DATES, DATES[:3]),
        ("day>21.03.2009", DATES, DATES[3:]),
        ("day=21.03.2009", DATES, ["2009-03-21"]),
        ("day>2009-03-21 12:00", DATES, DATES[2:]),
        ("day<2009-03-21 12:00", DATES, DATES[:2]),
        ("hour>9:30", ["09:05:00", "9:30", "14:30"], ["14:30"]),
        (Filter.equal("day", date(2009, 3, 21)), DATES, ["2009-03-21"]),
        (Filter.equal("tag", ["a*", 2]), ["a*", "ab", "2"], ["a*", "2"]),
    ],
)
def test_conditions(condition, values, expected):
    assert passing(condition, values) == expected


def test_names_are_not_numbers_and_exact_case_wins():
    assert passing("document=1.1", ["1.1", "1.10"], names=True) == ["1.1"]
    assert passing("speaker=m1", ["M1", "m1"], names=True) == ["m1"]
    assert passing("speaker=m1", ["M1", "M2"], names=True) == ["M1"]


@pytest.mark.parametrize(
    ("condition", "values", "message"),
    [
        ("age", [], "not a condition"),
        ("age=>40", [], "not a condition"),
        ("age>old", ["40"], '"old" is not a number'),
        ("age>30", ["40", "20-35"], 'the value "20-35" is not a number'),
        ("day>01/02/2009", DATES, "may be 2009-01-02 or 2009-02-01"),
        ("day>2009-04-15", DATES, 'the value "2009-04"'),
        ("day>2009-04-15", ["21.03.09"], 'the value "21.03.09" is not a date'),
    ],
)
def test_a_condition_that_cannot_be_decided_is_refused(condition, values, message):
    with pytest.raises(UsageError, match=message):
        passing(condition, values)


def test_attributes_of_a_vertical_file(corpus, write):
    lines = [
        *['<doc id="a" year="1914">', "w", '<div type="Poem">', "w", "w", "</div>"],
        *['<div type="">', "w", "</div>", "w", "</doc>"],
        *['<doc id="b" year="">', "w", '<div type="letter">', "w", "</div>", "</doc>"],
    ]
    corpus.add(write("v.vrt", "\n".join(lines)))
    hits = corpus.search("w")
    assert rows(hits.count(per="year"), "year", "hits") == [(1914, 5), (None, 2)]
    assert rows(hits.count(per="div.type"), "div.type", "hits", "documents", "per_million") == [
        ("Poem", 2, 1, 1e6),
        ("letter", 1, 1, 1e6),
        (None, 4, 2, 1e6),
    ]
    assert len(corpus.where("type!=poem").search("w")) == 1
    assert len(corpus.where("year<2000", "type=poem").search("w")) == 2
    assert rows(corpus.where(year=1914).freq(per="type"), "type", "frequency") == [
        ("Poem", 2),
        (None, 3),
    ]


def test_per_and_where_agree_with_a_count_of_nested_structures(corpus, write):
    meanings = {
        **{"40": "40", "40.0": "40", " 040": "40", "Ж": "ж", "ж": "ж", "": None},
        **{"Straße": "street", "STRASSE": "street", "0": "0", "女": "女"},
    }
    generator, lines, expected = random.Random(3), [], dict.fromkeys(meanings.values(), 0)
    for document in range(8):
        lines.append(f'<doc id="d{document}">')
        around = []
        for _ in range(60):
            step = generator.random()
            if step < 0.2:
                around.append(generator.choice(list(meanings)))
                lines.append(f'<div n="{around[-1]}">')
            elif step < 0.45 and around:
                around.pop()
                lines.append("</div>")
            else:
                lines.append("w")
                for meaning in {meanings[value] for value in around} - {None} or {None}:
                    expected[meaning] += 1
        lines += ["</div>"] * len(around) + ["</doc>"]
    corpus.add(write("v.vrt", "\n".join(lines)))

    meanings |= {"040": "40", None: None}
    for result, column in (
        (corpus.search("w").count(per="div.n"), "hits"),
        (corpus.freq(per="div.n"), "frequency"),
    ):
        assert len(result) == len(expected)
        assert {meanings[n]: number for n, number in rows(result, "div.n", column)} == expected
    for value, meaning in meanings.items():
        if meaning:
            assert len(corpus.where(f"div.n={value}").search("w")) == expected[meaning]


def test_section_numbers_are_not_decimals(make_corpus):
    sections = "".join(f'<div n="{n}">\nw{n}\n</div>\n' for n in ("1.1", "1.10"))
    corpus = make_corpus(f"<doc>\n{sections}</doc>\n", extension="vrt")
    assert rows(corpus.where("div.n=1.1").freq(), "item") == ["w1.1"]
    assert rows(corpus.freq(per="div.n"), "div.n", "item") == [("1.1", "w1.1"), ("1.10", "w1.10")]
    with pytest.raises(UsageError, match="no decimals"):
        corpus.where("div.n>1.5")


@pytest.mark.parametrize(
    ("conditions", "hits", "said"),
    [
        (["town!=Omsc"], 3, "Nothing has town=Omsc. The values of document.town are: Omsk, Tver."),
        (["town=tver|Omsc"], 2, "Nothing has town=Omsc."),
        (["town=Tver", "town=Omsk"], 0, "Nothing meets all the conditions on document.town."),
        (["town=Tver,Omsk"], 0, 'write "FIELD=A|B"'),
        (["town=tver|O*"], 3, None),
        (["town!=omsk", "year=2001.0|2002"], 2, None),
    ],
)
def test_a_value_that_nothing_has_is_named(make_corpus, conditions, hits, said):
    places = (("Tver", 2001), ("Tver", 2002), ("Omsk", 2003))
    text = "".join(f'<text town="{town}" year="{year}">\na\n</text>\n' for town, year in places)
    counted = make_corpus(text, extension="vrt").where(*conditions).search("a").count()
    assert rows(counted, "hits") == [hits]
    assert said in " ".join(counted.notes) if said else not counted.notes
