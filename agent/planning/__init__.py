"""Makes the first plan, revises it, and applies the user's edits."""
