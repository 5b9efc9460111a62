"""Samples for area estimates."""
