"""Citations in an answer, and the check of each sentence against its sources."""
