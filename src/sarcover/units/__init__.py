"""The things that a model classifies, and how they are drawn for training."""
