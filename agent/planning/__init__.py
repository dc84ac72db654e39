"""Plans: their shape, and how they are read, checked, made and revised."""
