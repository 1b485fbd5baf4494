"""The bits in which the kernels hold what a cue means, and what has been said of a token.

Bundles store these bits, so a new meaning takes a new one.
"""

from dxlens.nlp.reading import Assertion

# Marks: what cues and sections have said of a token. Several can hold at once.
_ASSERTION_BITS = (0, 1, 2, 3, 4, 5, 56, 57, 58, 59, 60, 61, 62)
MARK_OF = {assertion: 1 << _ASSERTION_BITS[assertion] for assertion in Assertion}
PRESENT = MARK_OF[Assertion.PRESENT]
UNCERTAIN = MARK_OF[Assertion.UNCERTAIN]
HISTORICAL = MARK_OF[Assertion.HISTORICAL]
HYPOTHETICAL = MARK_OF[Assertion.HYPOTHETICAL]
NEGATED = MARK_OF[Assertion.NEGATED]
FAMILY = MARK_OF[Assertion.FAMILY]
RULED_OUT = 1 << 6  # Negated, and so are its earlier mentions.
RESOLVED = 1 << 7  # Historical, unless it happened during this stay.
MARKS = sum(MARK_OF.values()) | RULED_OUT | RESOLVED

# A token's role holds the mark that its cue sets, and these. Where the cue points:
FORWARD = 1 << 8
BACKWARD = 1 << 9
ELSE_FORWARD = 1 << 10
ELSE_BACKWARD = 1 << 11
ACTS = FORWARD | BACKWARD
# How far it reaches:
TERM, PHRASE, LIST, CLAUSE, SENTENCE, PERSON, BRACKET = (step << 12 for step in range(1, 8))
REACH = 7 << 12
# Its part in the sentence, which is how scopes end:
CONTRAST = 1 << 15
CAUSE = 1 << 16
SUBJECT = 1 << 17
PATIENT = 1 << 18
PRONOUN = 1 << 19
VERB = 1 << 20
HAVING = 1 << 21
TELLING = 1 << 22
OBSERVED = 1 << 23
AND = 1 << 24
OR = 1 << 25
PREPOSITION = 1 << 26
WITH = 1 << 27
AFFIRMING = 1 << 28
EXAMPLES = 1 << 29
NOTHING = 1 << 30
ADVERB = 1 << 31
CUE = 1 << 32  # Any phrase of the cue table.
FINDING = 1 << 33  # A phrase that names a code.
HEADING = 1 << 34
CONTINUATION = 1 << 35  # Not the first token of its cue or finding.
PRESUPPOSES = 1 << 36  # What follows it exists: "her", "worsening of".
PAST = 1 << 40  # A verb in the past tense.
MALE = 1 << 41
FEMALE = 1 << 42
SEX = MALE | FEMALE
DEATH = 1 << 43  # A verb whose subject, after a relative, is that relative: "died".
PLANNING = 1 << 44  # What follows it is advice or discussion: "we will", "recommended".
PRESENTING = 1 << 45  # What follows it brought the patient in.
REMOTE = 1 << 46  # What stands beside it is long past.
CONCLUDING = 1 << 47  # What follows it is the diagnosis: "my impression is".

# The cue holds a whole finding, as "no known allergies" does.
HOLDS_FINDING = 1 << 37

# In a table's entry only:
LONGER = 1 << 38  # A longer phrase starts with this one.
HYPHENATED = 1 << 39  # It counts only after a hyphen, as "-ve" does.
ROLE_BITS = ~(LONGER | HYPHENATED)

ASSERTIONS = {
    **{assertion.name.lower(): mark for assertion, mark in MARK_OF.items()},
    "ruled out": NEGATED | RULED_OUT,
    "resolved": RESOLVED,
    # It sets no mark, but moves what follows it to the results of tests.
    "reported": FORWARD,
}
DIRECTIONS = {
    "forward": FORWARD,
    "backward": BACKWARD,
    "both": FORWARD | BACKWARD,
    "forward first": FORWARD | ELSE_BACKWARD,
    "backward first": BACKWARD | ELSE_FORWARD,
}
REACHES = {
    "term": TERM,
    "phrase": PHRASE,
    "list": LIST,
    "clause": CLAUSE,
    "sentence": SENTENCE,
    "person": PERSON,
    "bracket": BRACKET,
}
PARTS = {
    "neutral": 0,
    "contrast": CONTRAST,
    "cause": CAUSE,
    "subject": SUBJECT,
    "patient": SUBJECT | PATIENT,
    "pronoun": SUBJECT | PRONOUN,
    "verb": VERB,
    "having": VERB | HAVING,
    "telling": VERB | TELLING,
    "observed": OBSERVED,
    "and": AND,
    "or": OR,
    "preposition": PREPOSITION,
    "with": PREPOSITION | WITH,
    "affirming": AFFIRMING,
    "possessive": AFFIRMING | PRESUPPOSES,
    "change": PREPOSITION | PRESUPPOSES,
    "examples": EXAMPLES,
    "nothing": NOTHING,
    "adverb": ADVERB,
    "past": PAST,
    "male": MALE,
    "female": FEMALE,
    "fate": DEATH,
    "planning": PLANNING,
    "presenting": PRESENTING,
    "remote": REMOTE,
    "concluding": CONCLUDING,
}

# A heading's entry holds its mark, a byte for its `Section`, and these.
SECTION_SHIFT = 8
STAY = 1 << 16  # It tells of this stay, so what resolved in it is still coded.
SUBHEADING = 1 << 17
LETTER = 1 << 18  # It is one letter, as in a SOAP note, and so counts only as a whole label.
