"""ordcorpus, CWB, Manatee and conc side by side, on the same tokens in one run.

A time is a median after one warming run, in a long-lived process. A peer's run of a second or
more stands alone. Each task is set against the faster peer, in the faster of its spellings.

Where the work cannot be made the same, the difference favours the peer:

- Manatee counts a search's hits without keeping them.
- The peers stop at a first page's last line, without the number of hits.
- For circumcollocates they count pairs and margins, without scores or examples.
- Their frequency lists lack the number of documents, and CWB's n-grams are unsorted.

Hits, first pages, n-grams and frequency lists must agree exactly. The engines treat overlapping
windows and sentence ends differently, so for collocates and circumcollocates only the hits must.
"""
