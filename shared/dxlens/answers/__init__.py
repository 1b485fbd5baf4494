"""From a reading and the two models' scores to the answer."""
