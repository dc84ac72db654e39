"""One reader for each format that needs more than decoding."""
