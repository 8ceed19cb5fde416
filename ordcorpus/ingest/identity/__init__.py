"""Which stored document a file is, after edits, renamings and moves."""
