"""Everyday questions on a loopback web that is built as real sites are."""
