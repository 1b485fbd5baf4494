"""Explanation jobs: the record is the truth, and the queue only a doorbell."""
