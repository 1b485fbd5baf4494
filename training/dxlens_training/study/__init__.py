"""The study of Zhou et al. (Bioengineering 12(3):308, 2025), on any labelled notes."""
