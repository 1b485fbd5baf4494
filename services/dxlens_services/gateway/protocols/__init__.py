"""Each protocol converts its own requests and answers, and leaves the rest to the core."""
