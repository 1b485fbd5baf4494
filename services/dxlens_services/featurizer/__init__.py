"""The featurizer service: text to features and mentions."""
