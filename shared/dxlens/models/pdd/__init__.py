"""Pattern Discovery and Disentanglement (PDD): its knowledge base, and scoring with it."""
