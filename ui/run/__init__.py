"""One run on the page: its plan, its questions, its answer and what can be done with it."""
