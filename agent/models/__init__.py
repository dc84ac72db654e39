"""Language models, reached over Chat Completions."""
