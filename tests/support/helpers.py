"""Small files and small views of results."""

from xml.sax.saxutils import escape, quoteattr

from ordcorpus.store import schema
from ordcorpus.store.connect import transaction
from ordcorpus.store.location import locate


def rows(result, *columns):
    """A result's rows as tuples, or its values if one column is named."""
    tuples = [tuple(row[name] for name in columns or row) for row in result]
    return [value for (value,) in tuples] if len(columns) == 1 else tuples


def tokens(corpus, *columns):
    """Every token, in order, from the store's view."""
    statement = f"SELECT {', '.join(columns)} FROM token ORDER BY document, position"
    return rows(corpus.sql(statement), *columns)


def textgrid(tiers):
    """A short TextGrid from {name: [(start, end, label), ...]}, or a list of such pairs."""
    tiers = list(tiers.items()) if isinstance(tiers, dict) else tiers
    end = max((end for _, intervals in tiers for _, end, _ in intervals), default=1)

    def quoted(text):
        return '"' + text.replace('"', '""') + '"'

    lines = [
        'File type = "ooTextFile"',
        'Object class = "TextGrid"',
        f"0 {end} <exists>",
        len(tiers),
    ]
    for name, intervals in tiers:
        lines.append(f'"IntervalTier" {quoted(name)} 0 {end} {len(intervals)}')
        lines += [f"{start} {stop} {quoted(label)}" for start, stop, label in intervals]
    return "".join(f"{line}\n" for line in lines)


def eaf(tiers, participants=None):
    """An ELAN file of parentless tiers, from {name: [(start, end, label), ...]} in seconds."""
    slots, body = [], []
    for name, intervals in tiers.items():
        who = (
            f" PARTICIPANT={quoteattr(participants[name])}" if name in (participants or {}) else ""
        )
        body.append(f'<TIER LINGUISTIC_TYPE_REF="default-lt" TIER_ID={quoteattr(name)}{who}>')
        for start, end, label in intervals:
            slots += [round(start * 1000), round(end * 1000)]
            body.append(
                f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{len(slots)}" '
                f'TIME_SLOT_REF1="ts{len(slots) - 1}" TIME_SLOT_REF2="ts{len(slots)}">'
                f"<ANNOTATION_VALUE>{escape(label)}</ANNOTATION_VALUE>"
                "</ALIGNABLE_ANNOTATION></ANNOTATION>"
            )
        body.append("</TIER>")
    order = [
        f'<TIME_SLOT TIME_SLOT_ID="ts{n}" TIME_VALUE="{ms}"/>' for n, ms in enumerate(slots, 1)
    ]
    return "\n".join(
        [
            '<?xml version="1.0" encoding="UTF-8"?>',
            '<ANNOTATION_DOCUMENT FORMAT="3.0" VERSION="3.0"><HEADER TIME_UNITS="milliseconds"/>',
            *["<TIME_ORDER>", *order, "</TIME_ORDER>", *body],
            '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="default-lt" TIME_ALIGNABLE="true"/>',
            "</ANNOTATION_DOCUMENT>",
        ]
    )


def one_after_another(*labels):
    """Intervals of a second each."""
    return [(start, start + 1, label) for start, label in enumerate(labels)]


def stored_rows(target):
    """Every row of every table, in one order."""
    with transaction(locate(target)) as database:
        return {
            name: sorted(map(repr, database.execute(table.select())))
            for name, table in schema.metadata.tables.items()
        }
