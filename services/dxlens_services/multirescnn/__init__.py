"""The MultiResCNN service: features to scores."""
