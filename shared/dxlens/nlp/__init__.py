"""From a note's text to its mentions and features."""
