"""Trips: a model proposes an itinerary, and code checks it."""
