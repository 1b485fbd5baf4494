"""Reads tokens as their writer meant them: shorthand, dictated punctuation and misspellings."""
