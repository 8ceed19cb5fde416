"""A TEI header, as the fields of a document and of its speakers."""

from collections.abc import Iterable

from ordcorpus.formats.io.xml_files import Element
from ordcorpus.formats.text.document_properties import earliest_year, stated_fields
from ordcorpus.formats.text.element_text import TextCollector, local_name, standing_for
from ordcorpus.model.values import as_date, field_name

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_NAME_PARTS = "forename surname nameLink genName addName roleName persName name"
_DATE_ATTRIBUTES = ("when", "when-iso", "value", "from", "notBefore")
_DATES_OF_ORIGIN = (
    "teiHeader/profileDesc/creation//date",
    "teiHeader/profileDesc/correspDesc/correspAction[@type='sent']/date",
    "teiHeader/profileDesc/settingDesc//date",
    "teiHeader/fileDesc/sourceDesc//origDate",
)
_PERSON_FACTS = ("sex", "gender", "age", "role", "occupation")


class _HeaderText(TextCollector):
    around = standing_for(f"{_NAME_PARTS} p lb", " ")
    instead = standing_for("idno note affiliation email", " ")


def header_fields(tei: Element) -> dict[str, str]:
    titles = _found(tei, "teiHeader/fileDesc/titleStmt/title")
    subtitles = [title for title in titles if title.get("type") == "sub"]
    editors = _found(tei, "teiHeader/fileDesc/titleStmt/editor")
    translators = [editor for editor in editors if editor.get("role") == "translator"]
    dates = [_date(date) for path in _DATES_OF_ORIGIN for date in _found(tei, path)][:1]
    source_dates = map(_date, _found(tei, "teiHeader/fileDesc/sourceDesc//date"))
    languages = [element.get(_XML_LANG) for element in (*_found(tei, "text"), tei)]
    languages += [
        language.get("ident") or language.get("id")
        for language in _found(tei, "teiHeader/profileDesc/langUsage/language")
    ]
    properties: dict[str, Iterable[str | None]] = {
        field_name(local_name(aspect.tag)): [_value(aspect, "key", "type", "mode")]
        for aspect in _found(tei, "teiHeader/profileDesc/textDesc/*")
    }
    for event in _found(tei, "standOff/listEvent/event[@type]"):
        properties[field_name(f"{event.get('type')} year")] = [earliest_year([_date(event)])]
    properties |= {
        "title": [_text(title) for title in titles if title not in subtitles][:1],
        "subtitle": map(_text, subtitles[:1]),
        "author": map(_name, _found(tei, "teiHeader/fileDesc/titleStmt/author")),
        "editor": [_name(editor) for editor in editors if editor not in translators],
        "translator": map(_name, translators),
        "date": [date for date in dates if as_date(date)],
        "year": [earliest_year(dates)],
        "source_year": [earliest_year(source_dates)],
        "keywords": map(_text, _found(tei, "teiHeader/profileDesc/textClass/keywords//term")),
        "stated_language": list(filter(None, languages))[:1],
    }
    return stated_fields(properties)


def person_fields(tei: Element) -> dict[str, dict[str, str]]:
    """What the header says of each person, by the id that speeches refer to."""
    people = {}
    for person in _found(tei, "teiHeader/profileDesc/particDesc//*"):
        is_person = local_name(person.tag) in ("person", "personGrp")
        if is_person and (code := person.get(XML_ID) or person.get("id")):
            facts = {
                fact: [person.get(fact), *(_value(e, "value") for e in _found(person, fact))]
                for fact in _PERSON_FACTS
            }
            names = [*_found(person, "persName"), *_found(person, "name")]
            born = earliest_year(map(_date, _found(person, "birth")))
            people[code] = stated_fields({**facts, "name": map(_text, names[:1]), "born": [born]})
    return people


def _found(element: Element, path: str) -> list[Element]:
    """P5 has a namespace, and P4 has none."""
    return element.findall("/".join(step and "{*}" + step for step in path.split("/")))


def _text(element: Element) -> str:
    collector = _HeaderText()
    collector.add_content(element)
    return " ".join(collector.take().split()).replace(" ,", ",")


def _name(element: Element) -> str:
    """A person's first name element, where there is one for each language."""
    return _text(next(iter(_found(element, "persName")), element))


def _value(element: Element, *attributes: str) -> str:
    return next(filter(None, map(element.get, attributes)), None) or _text(element)


def _date(element: Element) -> str:
    return _value(element, *_DATE_ATTRIBUTES)
