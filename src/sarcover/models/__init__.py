"""Models, their presets, their learners and their saved format."""
