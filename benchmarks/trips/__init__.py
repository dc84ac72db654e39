"""Measures of trips: reading notices, whole requests, and scheduling."""
