"""A user's own SQL."""

from typing import Annotated

from ordcorpus.analyses.framework.definition import Help, TableKind, Topic, analysis
from ordcorpus.errors import UsageError
from ordcorpus.results.result import Result
from ordcorpus.search.subcorpus import Subcorpus


@analysis(topic=Topic.CONTENTS, gives=TableKind.TABLE, served=False, verbatim=True)
def sql(subcorpus: Subcorpus, statement: Annotated[str, Help("One SELECT statement.")]) -> Result:
    """Run a read-only SQL query on the store's tables and its `token` view.

    Example:
        >>> list(corpus.sql("SELECT count(*) AS n FROM documents"))
        [{'n': 24}]
    """
    from ordcorpus.store.user_sql import select

    if subcorpus.filters:
        raise UsageError("sql reads the whole store; put the condition in its WHERE clause")
    return Result(select(subcorpus.location, statement))
