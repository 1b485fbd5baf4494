"""What a note says of each condition: its sentences, their words, and whose each word is."""
