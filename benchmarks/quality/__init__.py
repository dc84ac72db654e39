"""How often each system answers rightly, with a real model."""
