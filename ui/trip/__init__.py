"""The trip view: timeline, map, costs and checks."""
