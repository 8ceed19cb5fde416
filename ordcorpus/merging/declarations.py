"""Keeping what an ELAN file's tiers, annotations and links name declared in it."""

from collections.abc import Iterator, Sequence

from ordcorpus.merging.clashes import SIDES, Clash
from ordcorpus.merging.eaf_outline import LINK_ENDS
from ordcorpus.merging.outline import VOCABULARY_LINK, Details, Outline
from ordcorpus.merging.settings import SettingElement, SettingKey

DELETED = "(deleted)"
"""In a link, in place of the id of an annotation that the merged file lacks."""

_DECLARED_BY = {
    "LINGUISTIC_TYPE_REF": "LINGUISTIC_TYPE",
    "CONTROLLED_VOCABULARY_REF": "CONTROLLED_VOCABULARY",
    "CONSTRAINTS": "CONSTRAINT",
    "DEFAULT_LOCALE": "LOCALE",
    "LANG_REF": "LANGUAGE",
    "EXT_REF": "EXTERNAL_REF",
    "LEXICON_REF": "LEXICON_REF",
}


def keep_declared(
    outline: Outline,
    settings: SettingElement,
    versions: Sequence[SettingElement],
    clashes: list[Clash],
) -> None:
    """Bring back what one side deleted and the other began to use."""

    def restore(
        holder: SettingElement, sources: Sequence[SettingElement | None], key: SettingKey
    ) -> SettingElement | None:
        present = [part.parts.get(key) if part else None for part in sources]
        declared = next((present[side] for side in SIDES if present[side]), None)
        if key in holder.parts or declared is None:
            return None
        holder.parts[key] = declared
        # ELAN itself drops the languages that nothing uses.
        if not (key.is_incidental or key.tag == "LANGUAGE"):
            base, stored, incoming = (key.name if part else None for part in present)
            cause = f"{key}: one side deleted it and the other uses it"
            clashes.append(Clash("", None, None, base, stored, incoming, cause))
        return declared

    users = [*_all_values(settings), *(track.details for track in outline.tracks)]
    users += [item.details for track in outline.tracks for item in track.items if item.details]
    while users:
        for key in _named(users.pop()):
            if restored := restore(settings, versions, key):
                users += _all_values(restored)
    for track in outline.tracks:
        declared = settings.parts.get(
            SettingKey("LINGUISTIC_TYPE", track.details.get("LINGUISTIC_TYPE_REF", ""))
        )
        name = declared.values.get("CONTROLLED_VOCABULARY_REF", "") if declared else ""
        if vocabulary := settings.parts.get(key := SettingKey("CONTROLLED_VOCABULARY", name)):
            vocabulary = settings.parts[key] = SettingElement(
                vocabulary.values, dict(vocabulary.parts)
            )
            sources = [version.parts.get(key) for version in versions]
            for entry in dict.fromkeys(item.details.get(VOCABULARY_LINK) for item in track.items):
                if entry:
                    restore(vocabulary, sources, SettingKey("CV_ENTRY_ML", entry))


def _all_values(part: SettingElement) -> Iterator[Details]:
    yield part.values
    for child in part.parts.values():
        yield from _all_values(child)


def _named(details: Details) -> Iterator[SettingKey]:
    for attribute, value in details.items():
        if tag := _DECLARED_BY.get(attribute):
            yield from (
                SettingKey(tag, name)
                for name in (value.split() if attribute == "EXT_REF" else [value])
            )


def drop_broken_links(settings: SettingElement) -> None:
    """A link goes with its annotation. If it was new, that has been noted as a clash."""
    for key, links in settings.parts.items():
        if key.tag == "REF_LINK_SET":
            sound = {
                name: link
                for name, link in links.parts.items()
                if not any(DELETED in link.values.get(end, "") for end in LINK_ENDS)
            }
            settings.parts[key] = SettingElement(links.values, sound)
