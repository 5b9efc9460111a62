"""Folds, accuracy, areas and reports."""
