"""Counting tokens without a tokenizer, on the safe side."""


def tokens(text: str) -> int:
    """About three ASCII characters, or one Chinese character, to a token."""
    return -(-len(text.encode(errors="replace")) // 3)


def clip(text: str, budget: int) -> str:
    if tokens(text) <= budget:
        return text
    kept = text.encode(errors="replace")[: max(0, budget - 1) * 3].decode(errors="ignore")
    return f"{kept.rstrip()}…" if kept else ""
