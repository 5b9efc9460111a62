"""The per-pixel features that learners see."""
