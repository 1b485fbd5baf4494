"""From a note to the features that the models score."""
