"""The two note models, PDD and MultiResCNN, and the blend of their scores."""
