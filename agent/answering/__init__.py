"""Writes the answer, and lists what the run could not find out."""
