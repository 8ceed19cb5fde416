"""--anonymise: fields of any name, names in any case, and documents' names in any label."""

import json
import re

import pytest

from ordcorpus.errors import UsageError
from tests.support import dataset_helpers
from tests.support.dataset_helpers import columns, manifest
from tests.support.helpers import eaf, one_after_another

exported = dataset_helpers.exported
folders = dataset_helpers.folders
new_corpus = dataset_helpers.new_corpus

PERSONAL = {
    "Ф.И.О.": "Сидорова Анна",
    "Тел.": "8-921-555",
    "authorName": "Jo Bloggs",
    "emailAddress": "jo@example.org",
    "speaker_code": "SIDO",
    "x17": "flat 12",
    "subject": "Kuznetsova",
}


@pytest.fixture
def described(new_corpus, write):
    headings, values = ",".join(PERSONAL), ",".join(PERSONAL.values())
    tiers = {"Frase": [(0, 1, "спроси Сидорову //")], "Speaker": [(0, 1, "S1")]}
    return new_corpus(
        write("talk.eaf", eaf(tiers)),
        importer="ord",
        speakers=write("s.csv", f"speaker,Пол,{headings}\nS1,Ж,{values}\n"),
        metadata=write("d.csv", f"document,Genre,place,{headings}\ntalk,chat,dacha,{values}\n"),
    )


def test_only_plainly_harmless_fields_are_kept(described, exported, folders):
    [row] = exported(described, anonymise=True)
    assert (row["пол"], row["genre"], row["text"]) == ("Ж", "chat", "спроси PERSON")
    assert not re.search("Сидор|921|Bloggs|example|SIDO|flat|Kuzn|dacha", str(row))
    said = " ".join(described.export(folders(), to="csv", anonymise=True).notes)
    for name in ("ф.и.о.", "тел.", "authorname", "emailaddress", "x17", "place", "`keep_field`"):
        assert name in said


def test_other_fields_are_kept_on_request(described, exported, folders, run):
    [row] = exported(described, anonymise=True, keep_field=["Place", "speaker.x17"])
    assert (row["place"], row["x17"]) == ("dacha", "flat 12")
    corpus, folder = described._subject().location.name, folders()
    run("export", corpus, folder, "--to", "jsonl", "--anonymise", "--keep-field", "place")
    assert json.loads((folder / "utterances.jsonl").read_bytes())["place"] == "dacha"
    assert manifest(folder)["keep_field"] == ["place"]
    with pytest.raises(UsageError, match='unknown field "plaec"'):
        exported(described, anonymise=True, keep_field="plaec")
    with pytest.raises(UsageError, match="`keep_field` is for `anonymise`"):
        exported(described, keep_field="place")


PARADIGMS = [
    "Павел Павла Павлу Павлом Павле",
    "Лев Льва Льву Львом Льве",
    "Пётр Петра Петром",
    "Любовь Любови Любовью",
    "Илья Ильи Илье Илью Ильёй",
    "Толстой Толстого Толстому Толстым",
    "Иванова Ивановой Иванову Ивановым Ивановых",
    "Жмыховец Жмыховца Жмыховцем",
    "Брыдулец Брыдульца Брыдульцу",
    "Хрюпиец Хрюпийца Хрюпийцем",
    "Зюзёк Зюзька Зюзьком",
]


@pytest.mark.parametrize("place", [0, 1, -1])
def test_any_marked_form_takes_the_others_with_it(new_corpus, write, exported, place):
    paradigms = [forms.split() for forms in PARADIGMS]
    marked = " ".join(f"{forms[place]}%" for forms in paradigms)
    others = "Правда павлин левый Лето Петля толстовка"
    phrases = one_after_another(marked, *PARADIGMS, "павла львом жмыховца", others)
    corpus = new_corpus(write("a.eaf", eaf({"Frase": phrases})), importer="ord")
    *named, last = columns(exported(corpus, anonymise=True), "text")
    assert set(" ".join(named).split()) == {"PERSON"}
    assert last == others


@pytest.mark.parametrize(
    ("document", "reference"),
    [
        ("Ivanova", "Ivanova.001"),
        ("ivanova", "ivanova 001"),
        ("ivanova", "ivanova"),
        ("Ivanova-interview", "Ivanova-interview.001"),
        ("Ivanova interview", "IVANOVA_INTERVIEW_001"),
        ("ivanova_2019", "ivanova_2019_001"),
        ("2019_ivanova_home", "ivanova001"),
        ("talkIvanovaAB", "Ivanova"),
        ("Иванова", "со слов Ивановой"),
        ("田中_01", "田中.001"),
    ],
)
@pytest.mark.parametrize("importer", ["ord", "speakers"])
def test_a_documents_name_goes_from_labels(
    new_corpus, write, exported, document, reference, importer
):
    tiers = {"Frase": [(0, 1, "an interview at home")], "ref": [(2, 3, reference)]}
    corpus = new_corpus(write(f"{document}.eaf", eaf(tiers)), importer=importer)
    for unit in ("annotations", "tokens"):
        found = exported(corpus, unit=unit, anonymise=True)
        # Where the tier is taken for speech, a word alone in lower case is an unmarked name.
        if (reference, importer) != ("ivanova", "speakers"):
            assert not re.search("(?i)ivanov|иванов|田中", str(found))
    if importer == "ord":
        assert columns(found, "word") == ["an", "interview", "at", "home"]


@pytest.mark.parametrize("name", ["Eve", "Target_Child", "Child", ""])
def test_a_chat_role_is_no_name(new_corpus, write, exported, name):
    lines = ["@UTF8", "@Begin", f"@Participants:\tCHI {name} Target_Child", "*CHI:\tmore .", "@End"]
    corpus = new_corpus(write("a.cha", "\n".join(lines)))
    assert columns(exported(corpus, anonymise=True), "role") == ["Target_Child"]


def test_a_harmless_field_keeps_its_categories_and_loses_names(new_corpus, write, exported):
    roles = ["Nurse", "Guest", "Bachelor", "Bill", "Mrs Brown", "Вера", "Okonkwo", "Pepper"]
    texts = [write(f"{number}.txt", f"we have {number} left") for number in range(len(roles))]
    lines = (f"{number},{role},Pepper\n" for number, role in enumerate(roles))
    corpus = new_corpus(*texts, metadata=write("d.csv", "document,role,author\n" + "".join(lines)))
    assert sorted(columns(exported(corpus, anonymise=True), "role")) == [
        *("Bachelor", "Guest", "Mrs PERSON", "Nurse"),
        *["PERSON"] * 4,
    ]
