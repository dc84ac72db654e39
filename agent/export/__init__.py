"""A run in other forms: JSON, Markdown, Word and HTML."""
