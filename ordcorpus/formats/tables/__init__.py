"""Tables as people save them: metadata sheets, frequency lists and tables of numbers."""
