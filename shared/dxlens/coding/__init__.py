"""From a note's mentions and the models' scores to the claim."""
