"""What makes labelling quick: indexed segments, a quick model, where to label next, and a check of the labels."""
