"""Text handling in English and Chinese. Imports nothing else of Plainplan."""
