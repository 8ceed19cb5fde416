"""One question, as Python, the command line and HTTP each spell it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import httpx

import ordcorpus
from ordcorpus.analyses.framework.registry import analysis_named


class Question(NamedTuple):
    command: str
    subject: Path
    """A corpus, which is served under its stem, or a CSV file."""
    options: Mapping[str, Any]
    """`query` and `where` among them."""

    @property
    def is_on_table(self) -> bool:
        return self.subject.suffix == ".csv"

    @property
    def parameters(self) -> list[tuple[str, str]]:
        lists = {
            n: value if isinstance(value, list) else [value] for n, value in self.options.items()
        }
        return [(name, str(value)) for name, values in lists.items() for value in values]

    def in_python(self) -> ordcorpus.Result:
        options = dict(self.options)
        holder: Any
        if self.is_on_table:
            holder = ordcorpus.table(self.subject)
        else:
            holder = ordcorpus.open(self.subject).where(*options.pop("where", ()))
            holder = holder.search(options.pop("query")) if "query" in options else holder
        return getattr(holder, self.command.replace("-", "_"))(**options)

    def as_words(self) -> list[str]:
        analysis = analysis_named(self.command)
        assert analysis
        required = [parameter.name for parameter in analysis.parameters if parameter.required]
        arguments, options = [], []
        for name, value in self.parameters:
            if name in ("query", *required):
                arguments.append(value)
            else:
                options.append(f"--{name.replace('_', '-')}")
                if value != "True":
                    options.append(value)
        arguments.insert(0 if analysis.may_take_corpus else len(arguments), str(self.subject))
        return [self.command, *arguments, *options]

    def over_http(self, client: httpx.Client, any_corpus: str) -> httpx.Response:
        """A table is posted to a corpus's address too, since roles belong to corpora."""
        parameters = tuple(self.parameters)
        if not self.is_on_table:
            return client.get(f"/api/{self.subject.stem}/{self.command}", params=parameters)
        files = {"file": (self.subject.name, self.subject.read_bytes())}
        return client.post(f"/api/{any_corpus}/{self.command}", params=parameters, files=files)
