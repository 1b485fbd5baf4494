"""From a document in any supported format to a note's text."""
