"""The PDD service: features to scores and matched patterns."""
