"""The owner's own tools, reached through the Model Context Protocol."""
