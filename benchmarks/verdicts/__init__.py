"""How often the check is right, on model-labelled answers and on WiCE."""
