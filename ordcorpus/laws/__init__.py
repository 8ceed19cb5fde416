"""What quantitative laws are stated in: lengths, motifs, syllables and their like."""
