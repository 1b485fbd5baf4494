"""Primary, secondary and past cancers, and visits for their treatment: chapter 2."""
