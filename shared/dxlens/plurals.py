"""Counts for messages."""


def count_of(number: int, noun: str) -> str:
    """For a noun whose plural adds an s: "1 note", "2,000 notes"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
