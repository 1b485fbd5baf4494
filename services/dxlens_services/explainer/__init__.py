"""Explanation jobs. The store holds their state; the queue only tells workers their ids."""
