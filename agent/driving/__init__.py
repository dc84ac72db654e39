"""Keeps runs going in the background: who drives which, with what, and in what order."""
