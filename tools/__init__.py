"""What a step can do: search, read, calculate, work on files, plan trips."""
