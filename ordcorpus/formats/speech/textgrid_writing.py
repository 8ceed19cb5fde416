"""TextGrids written interval by interval as given, since a library would mend or refuse faults."""

from collections.abc import Iterable

from ordcorpus.model.document import Annotation, Document


def with_gaps(annotations: Iterable[Annotation], span: tuple[float, float]) -> list[Annotation]:
    """Fill a tier with empty intervals. An annotation without label and length is a boundary."""
    intervals, reach = [], span[0]
    for annotation in [*annotations, Annotation("", span[1], span[1])]:
        start, end = annotation.start or 0.0, annotation.end or 0.0
        if start > reach:
            intervals.append(Annotation("", reach, start))
        if annotation.value or start != end:
            intervals.append(annotation)
        reach = max(reach, start, end)
    return intervals


def write_whole_textgrid(whole: Document) -> bytes:
    """Praat's long form, in UTF-8, which is read rightly whatever encoding is given."""
    first, last = whole.span or (0, 0)
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += [*_fields(0, xmin=first, xmax=last), "tiers? <exists> "]
    lines += [*_fields(0, size=len(whole.tiers)), "item []: "]
    for number, tier in enumerate(whole.tiers, 1):
        is_points, (xmin, xmax) = tier.kind == "point", tier.span or (first, last)
        kind, items = ("TextTier", "points") if is_points else ("IntervalTier", "intervals")
        lines.append(f"    item [{number}]:")
        lines += _fields(2, **{"class": kind}, name=tier.name, xmin=xmin, xmax=xmax)
        lines.append(f"        {items}: size = {len(tier.annotations)} ")
        for place, item in enumerate(tier.annotations, 1):
            lines.append(f"        {items} [{place}]:")
            if is_points:
                lines += _fields(3, number=item.start, mark=item.value)
            else:
                lines += _fields(3, xmin=item.start, xmax=item.end, text=item.value)
    return "\n".join([*lines, ""]).encode()


def _fields(depth: int, **values: str | float | None) -> list[str]:
    def written(value: str | float | None) -> str:
        if isinstance(value, str):
            return '"' + value.replace('"', '""') + '"'
        return repr(value).removesuffix(".0")

    return [f"{'    ' * depth}{name} = {written(value)} " for name, value in values.items()]
