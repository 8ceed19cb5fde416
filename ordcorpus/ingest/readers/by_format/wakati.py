"""Words with spaces between them, as `mecab -Owakati` writes them."""

from ordcorpus.ingest.readers.texts import RunningTextReader


class WakatiReader(RunningTextReader):
    title = "segmented text"
    is_presegmented = True


READER = WakatiReader()
