"""WebVTT subtitles, as YouTube, Zoom and Teams save them."""

from ordcorpus.ingest.readers.by_format.subtitles import SubRipReader


class WebVttReader(SubRipReader):
    title = "WebVTT file"
    extensions = (".vtt",)

    def recognises(self, start: str) -> bool:
        return start.lstrip().startswith("WEBVTT")


READER = WebVttReader()
