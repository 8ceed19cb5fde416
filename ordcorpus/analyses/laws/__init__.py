"""What quantitative laws are about: lengths, motifs, sounds, frames, scripts and grammars."""

from ordcorpus.analyses.laws import (
    grammar,
    lengths,
    menzerath,
    motif_attributes,
    motifs,
    readability,
    scripts,
    sounds,
    syllable_types,
    utility,
    valency,
)

__all__ = [
    "grammar",
    "lengths",
    "menzerath",
    "motif_attributes",
    "motifs",
    "readability",
    "scripts",
    "sounds",
    "syllable_types",
    "utility",
    "valency",
]
