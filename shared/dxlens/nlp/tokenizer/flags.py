"""The bits of `Tokens.flags`: how a word is written, and what stands before it."""

# The word.
CAPITALS = 1 << 0  # Every letter is a capital, but for a plural s: "COPD", "TIAs".
CAPITALISED = 1 << 1  # The first letter is a capital.
NUMBER = 1 << 2  # It starts with a digit.

# What stands between the word and the one before it.
SPACE = 1 << 3
COMMA = 1 << 4
SEMICOLON = 1 << 5  # Or the bar between the cells of a table.
COLON = 1 << 6  # Or an equals sign.
STOP = 1 << 7  # The end of a sentence. The first word has it too.
DOT = 1 << 8  # Any full stop, that of "E. coli" and "2.5" too.
HYPHEN = 1 << 9  # Any hyphen or dash.
DASH = 1 << 10  # One with a space before it, or a tab or bar within a line.
SLASH = 1 << 11
OPEN = 1 << 12
CLOSE = 1 << 13
BULLET = 1 << 14
AMPERSAND = 1 << 15
PLUS = 1 << 16
QUESTION = 1 << 17
NEW_LINE = 1 << 18  # Any line break, a hard wrap too.
ITEM = 1 << 19  # A line break that seems to start a new statement.
LINE = 1 << 20  # A line break that surely does.
PARAGRAPH = 1 << 21  # A blank line.

# Signs that qualify a finding.
MINUS_BEFORE = 1 << 22  # "(-) fever"
MINUS_AFTER = 1 << 23  # "fever (-)"
QUESTION_BEFORE = 1 << 24  # "?pneumonia"
QUESTION_AFTER = 1 << 25  # "pneumonia?"
HASH = 1 << 26  # "# Pneumonia". It is a bullet too.

# No phrase runs on into a word that has one of these.
SENTENCE = STOP | SEMICOLON | LINE | PARAGRAPH | BULLET
# Nor does a bigram or a cue, into one of these.
BREAK = SENTENCE | COMMA | COLON | DASH | OPEN | CLOSE
# A statement ends before a word that has one of these, and so does the scope of a cue.
STATEMENT = SENTENCE | ITEM
