"""Carrying out steps: scheduling, the three kinds of step, and tool calls."""
