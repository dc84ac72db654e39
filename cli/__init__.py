"""The plainplan command."""
