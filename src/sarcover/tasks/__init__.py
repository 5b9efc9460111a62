"""One request type and one function per verb: the single path behind every interface."""
