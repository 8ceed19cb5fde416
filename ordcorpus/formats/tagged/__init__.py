"""Files with a token on each line: CoNLL-U, vertical files and MeCab output."""
