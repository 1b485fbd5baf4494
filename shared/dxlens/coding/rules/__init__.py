"""The rule step: what a coder does after reading, with a reason for each change."""
