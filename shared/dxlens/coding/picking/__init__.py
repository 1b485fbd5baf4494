"""The one mechanism that picks a code: the Index, then the tabular list, then the episode."""
