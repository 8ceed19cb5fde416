"""Making an earlier version of a transcript the current one, as a new version."""

from dataclasses import replace

from ordcorpus.errors import UsageError
from ordcorpus.index.publishing import writing
from ordcorpus.ingest.identity.arrivals import Arrival
from ordcorpus.ingest.loading import Loader
from ordcorpus.ingest.metadata.roster import DocumentRoster
from ordcorpus.ingest.options import NO_OPTIONS, OptionMemory
from ordcorpus.ingest.outcomes import Outcomes
from ordcorpus.ingest.parallel.workers import Workers
from ordcorpus.ingest.planning.plans import ImportPlan
from ordcorpus.ingest.readers.reading import Sizes
from ordcorpus.results.result import Result
from ordcorpus.store import listings
from ordcorpus.store.location import Location, no_corpus
from ordcorpus.store.transcripts import TranscriptHistory


def restore(location: Location, document: str, version: int, author: str | None = None) -> Result:
    if location.stamp() is None:
        raise no_corpus(location)
    outcomes = Outcomes(location)
    with writing(location, Sizes().partition_tokens, author) as writer:
        database = writer.database
        stored = listings.stored_sources(database)
        past = TranscriptHistory(database, stored, document)
        files, source = past.files(version), past.source
        if not files:
            raise UsageError(f"the files of version {version} were removed")
        memory = OptionMemory(NO_OPTIONS, None, listings.importer_definitions(database))
        plan = ImportPlan.leaving_as_it_is(source, memory.as_stored(source))
        plan = replace(plan, files=files, action="restored", note=f"version {version}")
        plan.must_read, plan.superseded = plan.has_new_content, past.current
        for file in files:
            arrival = Arrival(file, plan.settings)
            if plan.must_read:
                arrival.settle("restored", f"version {version} is now version {past.last + 1}")
            else:
                arrival.settle("unchanged", f"version {version} is the same as the current one")
            plan.arrivals.append(arrival)
        if plan.must_read:
            loader = Loader(writer, DocumentRoster.of(database, stored), Sizes())
            loader.load([plan], Workers(parallel=False), lambda _: None)
        outcomes.add_arrivals(plan.arrivals)
    return outcomes.result()
