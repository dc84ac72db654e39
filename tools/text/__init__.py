"""Reading text in English and Chinese: search terms, passages, ranking, numbers and dates."""
