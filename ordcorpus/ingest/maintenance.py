"""Verifying a corpus, and copying it to another database."""

import pyarrow as pa

from ordcorpus.errors import UsageError
from ordcorpus.index import verifying
from ordcorpus.index.publishing import writing
from ordcorpus.results.result import Result
from ordcorpus.store import listings
from ordcorpus.store.connect import transaction
from ordcorpus.store.copying import copy_rows
from ordcorpus.store.location import Location
from ordcorpus.util.interruption import interruptible
from ordcorpus.util.progress import showing_progress
from ordcorpus.version import VERSION

_ADVICE = "Restore a copy, or import the files into a new corpus. The index was left as it is."


@interruptible()
@showing_progress()
def verify(location: Location) -> Result:
    faults = verifying.verify(location)
    rows = [("store", "damaged", message) for message in faults.store] or [("store", "ok", "")]
    if faults.store:
        rows += [("index", "differs", message) for message in faults.index]
    else:
        status = "differs" if faults.is_read_only else "rebuilt"
        rows += [("index", status, message) for message in faults.index] or [("index", "ok", "")]
    return Result(
        pa.table(list(map(list, zip(*rows, strict=True))), ["checked", "status", "message"]),
        provenance={"analysis": "verify", "corpus": location.name, "ordcorpus": VERSION},
        notes=(_ADVICE,) if faults.store else (),
        ok=not faults.store,
        location=location,
    )


@interruptible()
@showing_progress()
def copy(location: Location, target: Location) -> Result:
    taken = UsageError(f"there is a corpus at {target.name} already; name a new place for the copy")
    if target.stamp() is not None:
        raise taken
    if target.index_folder == location.index_folder:
        raise UsageError("the copy needs an index folder of its own")
    with writing(target, partition_tokens=1) as writer, transaction(location) as source:
        # Another import may have come first while this one waited its turn.
        if listings.stored_sources(writer.database):
            raise taken
        counts = copy_rows(source, writer.database)
    return Result(
        pa.table({"table": list(counts), "rows": list(counts.values())}),
        provenance={"analysis": "copy", "corpus": location.name, "copy": target.name},
        notes=(f"Copied to {target.name}.",),
        location=location,
    )
