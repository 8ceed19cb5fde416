"""The findings as one HTML page that needs nothing else."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from ordcorpus.checks.findings import Finding
from ordcorpus.errors import counted
from ordcorpus.results.pages import as_html, template, whole_page

_CONTEXT = 80


def clock(seconds: float) -> str:
    """A time as ELAN shows it, and takes it in Search > Go To.

    >>> clock(83.4), clock(-0.1)
    ('00:01:23.400', '-00:00:00.100')
    """
    minutes, milliseconds = divmod(round(min(abs(seconds), 1e12) * 1000), 60_000)
    sign = "-" if seconds < 0 else ""
    return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def page(findings: Sequence[Finding], total: int, provenance: Mapping[str, Any]) -> str:
    by_file = {
        file: list(of_file) for file, of_file in groupby(findings, lambda finding: finding.file)
    }
    rules = Counter((finding.severity, finding.rule) for finding in findings)
    errors = sum(finding.severity == "error" for finding in findings)
    checked = counted(provenance["files"], "file")
    heading = f"No findings in {checked}"
    about = f"Rules: {provenance['importer']} · tolerance {provenance['tolerance'] * 1000:g} ms"
    if total:
        heading = f"{counted(errors, 'error')} and {counted(len(findings) - errors, 'warning')}"
        about = f"In {len(by_file):,} of {checked} · {about}"
    if len(findings) < total:
        about += f" · only the first {len(findings):,} of {total:,} findings"
    sections = "".join(_section(file, of_file) for file, of_file in by_file.items())
    content = template("ordcorpus.checks", "page.html").substitute(
        heading=as_html(heading),
        about=as_html(f"{about} · ordcorpus {provenance['ordcorpus']}"),
        state="found" if findings else "clean",
        key=hashlib.sha256(sections.encode(errors="replace")).hexdigest()[:16],
        rules="".join(
            f'<button class="{severity}" data-rule="{rule}" aria-pressed="false">'
            f"{rule} <b>{count:,}</b></button>"
            for (severity, rule), count in sorted(rules.items(), key=lambda r: (r[0][0], -r[1]))
        ),
        sections=sections,
    )
    return whole_page(heading, content, "script-src 'unsafe-inline'")


def _section(file: str, findings: list[Finding]) -> str:
    return (
        f'<details open><summary>{as_html(file)} <span class="left">{len(findings):,}</span>'
        f"</summary>\n{''.join(map(_row, findings))}</details>\n"
    )


def _row(finding: Finding) -> str:
    place = "<span class=none>no time</span>" if finding.tier else "<span class=none>file</span>"
    if finding.start is not None:
        place = (
            f'<button class="time" title="Copy this time">{clock(finding.start)}</button>'
            f"<small>{finding.start:.3f} s</small>"
        )
    return (
        f'<div class="row {finding.severity}" data-rule="{finding.rule}">'
        '<input type="checkbox" aria-label="Done">'
        f'<div>{place}</div><div class="tier">{as_html(finding.tier or "")}</div>'
        f'<div><span class="rule">{finding.severity}: {finding.rule}</span>'
        f"<p>{as_html(finding.message)}</p>{_label(finding)}"
        f'<p class="mend">{as_html(finding.mend)}</p></div></div>\n'
    )


def _label(finding: Finding) -> str:
    """The label with its fault marked, unless the message has said it all."""
    label = finding.label
    if not label or (not finding.culprit and f'"{label}"' in finding.message):
        return ""
    start, end = finding.culprit or (0, 0)
    before, after = label[:start], label[end:]
    before = f"…{before[-_CONTEXT:]}" if len(before) > _CONTEXT else before
    after = f"{after[: 2 * _CONTEXT]}…" if len(after) > 2 * _CONTEXT else after
    marked = f"<mark>{as_html(label[start:end])}</mark>" if end else ""
    return f'<p class="label" dir="auto">{as_html(before)}{marked}{as_html(after)}</p>'
