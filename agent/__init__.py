"""Plans, modes, models, evidence and storage. Knows nothing of the page."""
