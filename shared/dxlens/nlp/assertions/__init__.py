"""What a note says about each mention: that it is present, denied, past, a relative's..."""
