"""What the analyses share: items, groups, windows and tallies."""
