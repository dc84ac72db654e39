"""Plain data, with no I/O: plans, events, and the run that folding the events gives."""
