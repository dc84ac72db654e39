"""From evidence to a checked answer that owns up to its gaps."""
