"""The three modes. They join the stages of a run, and only they know how modes differ."""
