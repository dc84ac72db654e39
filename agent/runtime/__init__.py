"""Keeps runs alive: admission, the queue, the background loop and its drivers."""
