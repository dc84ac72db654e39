"""What the stages of one run work with: its journal, its model and its tools."""
