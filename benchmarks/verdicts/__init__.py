"""How often the check is right, on a model-labelled contrast set and on WiCE."""
