"""The user's own files: where they are kept, and the tools that work on them."""
