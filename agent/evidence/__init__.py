"""Turns what tools read into numbered sources, and packs them into prompts under a budget."""
