"""What quantitative laws are about: lengths, motifs, sounds, frames, scripts and grammars."""
