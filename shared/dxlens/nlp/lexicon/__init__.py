"""The phrases that name codes, and the matcher that finds them."""
