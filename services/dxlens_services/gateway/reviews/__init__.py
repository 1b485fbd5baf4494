"""The worklist of stored reviews, and the page on which coders work through it."""
