"""The three ways of working on a goal. Each returns when only the answer, or the user, is left."""
