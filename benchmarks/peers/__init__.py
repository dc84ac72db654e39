"""The agent frameworks that Plainplan is compared with, in an environment of their own."""
