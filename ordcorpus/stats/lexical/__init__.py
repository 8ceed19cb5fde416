"""Statistics of vocabularies: spectra, richness, growth, lengths and motifs."""
