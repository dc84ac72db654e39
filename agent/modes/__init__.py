"""The three modes for a question, and one that checks a text.

They join the stages of a run, and only they know how modes differ.
"""
