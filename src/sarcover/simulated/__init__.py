"""A simulated city with informal settlements, as four sensors would deliver it."""
