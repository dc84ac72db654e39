"""The chat page: the box, the first screen and the conversation."""
