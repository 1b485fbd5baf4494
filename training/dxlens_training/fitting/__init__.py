"""From a corpus to a bundle: folds, both models, calibration, the blend and the card."""
