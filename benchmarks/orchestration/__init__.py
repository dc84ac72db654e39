"""Plainplan's modes beside other frameworks, on one scripted model and one search."""
