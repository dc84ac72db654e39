"""Web search: several services behind one protocol, tried in order."""
