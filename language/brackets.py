"""What a numbered citation looks like, in any of the brackets that models and papers use."""

NUMBERS = r"\d{1,3}(?: ?[,，、\-–] ?\d{1,3})*"
NUMBERED = rf"[\[【［]\^?{NUMBERS}(?:†[^\]】\n]{{0,40}})?[\]】］]"  # [1, 2], 【1】, [^1]
