"""Coding the cases of a file or a data frame, for the command line and the library alike."""
