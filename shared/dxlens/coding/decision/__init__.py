"""The decision: a PDD over candidates gives each the probability that a coder bills it."""
