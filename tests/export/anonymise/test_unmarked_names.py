"""--anonymise: names that nobody marked, the doubtful words, and the user's decisions on them."""

import re
from random import Random

import pytest

from ordcorpus.errors import SourceError, UsageError
from tests.support import dataset_helpers
from tests.support.dataset_helpers import ANONYMISED_EXPORTS, columns, everything_in
from tests.support.helpers import eaf, one_after_another, rows
from tests.support.treebanks import conllu

exported = dataset_helpers.exported
folders = dataset_helpers.folders
new_corpus = dataset_helpers.new_corpus

# Each name is listed with what would give it away in any form, a reading included.
NAMES = {
    "ru": {"Маша": "маш[аеи]", "Сидорову": "сидоров", "Олегом": "олег", "Брыдулеву": "брыдул"},
    "en": {"Jennifer": "jennif", "Kowalski": "kowals", "Okonkwo": "okonk", "Stephen's": "steph"},
    "ja": {
        "田中": "田中|タナカ",
        "佐藤": "佐藤|サトウ",
        "花子": "花子|ハナコ",
        "渡辺": "渡辺|ワタナベ",
    },
}
FRAMES = {
    "ru": ["вчера мы говорили, и {} это знает.", "потом скажи {} про нас.", "спасибо, {}!"],
    "en": ["yesterday Mr {} told us so.", "I think {} said that.", "thank you, {}!"],
    "ja": ["昨日{}さんに会いました。", "{}先生がそう言った。", "これは{}さんの本です。"],
}
PHONES = ["+7 (921) {}-{:.2}-77", "8 921 {} {:.2} 77", "(202) {}-{}", "090-{1}-{0}7"]
ADDRESSES = ["zq{0}.xv@post{1}.org", "@zq{0}_xv{1}", "https://post{1}.org/zq{0}"]


def planted(chance, language):
    """Sentences, and a pattern for each secret in them."""
    names = chance.sample(sorted(NAMES[language]), 3)
    sentences = [chance.choice(FRAMES[language]).format(name) for name in names]
    digits = str(chance.randrange(601, 999)), str(chance.randrange(6001, 9999))
    for contact in (chance.choice(PHONES), chance.choice(ADDRESSES)):
        frame = (
            "連絡は{}まで。" if language == "ja" else FRAMES[language][1].replace("{}", ": {} ,")
        )
        sentences.append(frame.format(contact.format(*digits)))
    chance.shuffle(sentences)
    secrets = [NAMES[language][name] for name in names]
    return sentences, [*secrets, rf"(?<![\d.]){digits[0]}", "zq", "xv", r"post\d"]


def as_text(write, sentences):
    return [write("a.txt", "\n\n".join(sentences))], {}


def as_untagged_text(write, sentences):
    importer = write("bare.toml", 'extends = "text"\nannotators = []\n')
    return as_text(write, sentences)[0], {"importer": importer}


def as_treebank(write, sentences):
    """Every sign is a token, the tags say nothing, and other columns repeat the sentence."""
    blocks = []
    for sentence in sentences:
        tokens = re.findall(
            r"(さん|先生|昨日|[はにのがま]|[^\W\dはにのがまさ先]+|\d+|\S)( ?)", sentence
        )
        whole = sentence.replace(" ", "_")
        lines = [
            f"{number} {word} {word.lower()} X _ _ 0 dep _ Translit={word}|Unit={whole}"
            + ("" if space else "|SpaceAfter=No")
            for number, (word, space) in enumerate(tokens, 1)
        ]
        blocks.append(conllu("\n".join([f"# text = {sentence}", *lines, ""])))
    return [write("a.conllu", "\n".join(blocks))], {}


def as_transcript(write, sentences):
    """The secrets are also in a comment at another time, in a tier's name and in a field."""
    later = [(20 + place, 21 + place, sentence) for place, sentence in enumerate(sentences)]
    tiers = {"Frase": one_after_another(*sentences), "Comments": later, sentences[0]: [(0, 1, "-")]}
    sheet = write("d.tsv", f"document\tgenre\na\t{' '.join(sentences)}\n")
    return [write("a.eaf", eaf(tiers))], {"importer": "ord", "metadata": sheet}


@pytest.mark.parametrize("language", NAMES)
@pytest.mark.parametrize("source", [as_text, as_untagged_text, as_treebank, as_transcript])
def test_no_planted_secret_reaches_any_file(new_corpus, write, folders, source, language):
    chance = Random(source.__name__ + language)
    sentences, secrets = planted(chance, language)
    paths, options = source(write, sentences)
    corpus = new_corpus(*paths, lang=language, **options)
    corpus.export(plain := folders(), to="text", raw=True)
    assert sum(bool(re.search(s, everything_in(plain), re.I)) for s in secrets) >= 6
    exports = [o for o in ANONYMISED_EXPORTS if "annotations" not in o.values()]
    always = {"to": "jsonl", "unit": "annotations" if source is as_transcript else "tokens"}
    for options in [always, *chance.sample(exports, 3)]:
        corpus.export(hidden := folders(), anonymise=True, **options)
        assert re.findall("|".join(secrets), everything_in(hidden), re.I) == [], options


@pytest.fixture
def anonymised(new_corpus, write, exported):
    def sentences(*texts, **options):
        corpus = new_corpus(write("a.txt", "\n\n".join(texts)))
        return columns(exported(corpus, anonymise=True, **options), "text")

    return sentences


def test_a_name_goes_and_the_noun_that_is_spelled_like_it_stays(anonymised):
    assert anonymised(
        "Вчера Вера и Роман позвонили Сидорову.",
        "Её вера в людей крепка, и она пишет новый роман.",
        "Then Bill Stone paid the bill, and Rose picked a rose.",
    ) == [
        "Вчера PERSON и PERSON позвонили PERSON.",
        "Её вера в людей крепка, и она пишет новый роман.",
        "Then PERSON PERSON paid the bill, and PERSON picked a rose.",
    ]


def test_a_marked_name_leaves_the_noun_and_a_number_may_span_phrases(new_corpus, write, exported):
    phrases = one_after_another(
        "там Вера% и Роман% //",
        "моя вера в людей / это целый роман //",
        "маша сказала сидорову //",
        "запиши восемь девятьсот двадцать один (э-э) /",
        "пятьсот пять / ноль один //",
    )
    corpus = new_corpus(write("a.eaf", eaf({"Frase": phrases})), importer="ord")
    assert columns(exported(corpus, anonymise=True), "raw_text") == [
        "там PERSON и PERSON //",
        "моя вера в людей / это целый роман //",
        "PERSON сказала PERSON //",
        "запиши PHONE PHONE PHONE PHONE (э-э) /",
        "PHONE PHONE / PHONE PHONE //",
    ]


def test_the_letter_of_a_mark_is_no_initial(new_corpus, write, exported):
    phrases = one_after_another("ну *П Маша / *Н там *Ц *Ш *Г *О //")
    corpus = new_corpus(write("a.eaf", eaf({"Frase": phrases})), importer="ord")
    assert columns(exported(corpus, anonymise=True), "raw_text") == [
        "ну *П PERSON / *Н там *Ц *Ш *Г *О //"
    ]


def test_a_placeholder_is_not_taken_for_a_name(anonymised):
    [sentence] = anonymised("電話は090-5550-0134です。")
    assert re.fullmatch("電話はPHONE(-PHONE)*です。", sentence)


def test_initials_go_with_their_surname(anonymised):
    assert anonymised("Это писал А. С. Петров, а не Иванов В. Г. из Москвы.") == [
        "Это писал PERSON. PERSON. PERSON, а не PERSON PERSON. PERSON. из Москвы."
    ]


def test_initials_go_in_lower_case_too_and_other_letters_stay(anonymised):
    said = anonymised("его ценили а. с. пушкин и я. м. свердлов и т. д. а это я. маша пришла")
    assert " ".join(said) == (
        "его ценили PERSON. PERSON. PERSON и PERSON. PERSON. PERSON и т. д. а это я. PERSON пришла"
    )


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("вчера рома сказал что не придёт", "вчера PERSON сказал что не придёт"),
        ("я позвонила люде", "я позвонила PERSON"),
        ("надя и слава придут", "PERSON и PERSON придут"),
        ("тань ты чай будешь", "PERSON ты чай будешь"),
        ("это нам вера петровна дала", "это нам PERSON PERSON дала"),
        ("нет ничего на свете лучше", "нет ничего на свете лучше"),
        ("мы переодически ездим в харьков", "мы переодически ездим в харьков"),
    ],
)
def test_speech_without_capitals_loses_its_names_alone(anonymised, said, expected):
    assert anonymised(said) == [expected]


def test_a_given_name_that_stays_in_speech_without_capitals_is_listed(new_corpus, write, folders):
    corpus = new_corpus(write("a.txt", "я дочитала этот длинный роман"))
    report = corpus.export(folders(), to="csv", anonymise=True)
    assert ("роман", 1) in rows(report.side("doubtful"), "word", "left")


def test_a_speakers_forms_share_her_pseudonym(new_corpus, write, exported):
    tiers = {"Ольга": [(0, 1, "это Ольга, скажи Ольге про Ольгу")]}
    corpus = new_corpus(write("a.eaf", eaf(tiers)), importer="speakers")
    assert columns(exported(corpus, anonymise=True), "text") == [
        "это speaker1, скажи speaker1 про speaker1"
    ]


def test_a_treebanks_tags_of_names_are_believed(new_corpus, write, exported):
    treebank = conllu("1 наш наш DET _ _ 2 det\n2 стол стол PROPN _ NameType=Sur 0 root\n")
    corpus = new_corpus(write("a.conllu", treebank))
    assert columns(exported(corpus, anonymise=True), "text") == ["наш PERSON"]


@pytest.fixture
def with_doubts(new_corpus, write):
    text = "Вчера Вера Петрова читала Пушкина.\n\nЕё вера в людей крепка, сказал наш пузырь."
    return new_corpus(write("a.txt", text))


def test_doubtful_words_are_listed_in_the_report_alone(with_doubts, folders):
    report = with_doubts.export(folder := folders(), to="csv", anonymise=True)
    assert ("вера", None, 1) in rows(report.side("doubtful"), "word", "decision", "left")
    assert "Вера" not in everything_in(folder)
    assert "doubtful" not in everything_in(folder)


@pytest.mark.parametrize("name", ["doubtful.xlsx", "doubtful.csv"])
def test_the_saved_list_can_be_given_back(with_doubts, folders, tmp_path, name):
    report = with_doubts.export(folders(), to="csv", anonymise=True)
    report.side("doubtful").save(tmp_path / name)
    again = with_doubts.export(folders(), to="csv", anonymise=True, decisions=tmp_path / name)
    assert again.side("doubtful").to_arrow() == report.side("doubtful").to_arrow()


def test_decisions_are_followed_and_do_not_travel(with_doubts, folders, write):
    sheet = write("mine.csv", "Word;Decision\nвера;keep\nпузырь; Replace\nПушкина;keep\nнаш;\n")
    report = with_doubts.export(folder := folders(), to="text", anonymise=True, decisions=sheet)
    assert (folder / "corpus.txt").read_text("utf-8").splitlines() == [
        "Вчера PERSON PERSON читала Пушкина.",
        "Её вера в людей крепка, сказал наш PERSON.",
    ]
    assert "вера" not in report.side("doubtful").to_arrow()["word"].to_pylist()
    assert not re.search("mine|пузырь", everything_in(folder))


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("word,decision\nвера,maybe\n", r'2.*"maybe" is no decision'),
        ("word,decision\nвера,keep\nвера,replace\n", r"3.*both replaced and kept"),
        ("word,count\nвера,1\n", 'headed "word" and "decision"'),
    ],
)
def test_an_unclear_sheet_is_refused(with_doubts, folders, write, sheet, cause):
    path = write("mine.csv", sheet)
    with pytest.raises(SourceError, match=cause):
        with_doubts.export(folder := folders(), to="csv", anonymise=True, decisions=path)
    assert not folder.exists()
    with pytest.raises(UsageError, match="`decisions` is for `anonymise`"):
        with_doubts.export(folders(), to="csv", decisions=path)
