"""What tools read: taken in as numbered sources, and handed to prompts under a budget."""
