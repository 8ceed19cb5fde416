"""Plain text."""

from ordcorpus.ingest.readers.texts import RunningTextReader


class TextReader(RunningTextReader):
    title = "text file"


READER = TextReader()
