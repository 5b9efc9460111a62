"""The labelling studio: edits and their revisions, and what is shown while labelling."""
