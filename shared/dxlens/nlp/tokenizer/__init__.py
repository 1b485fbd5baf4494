"""From the characters of a note to its words and what it asserts about them."""
