"""What a step can do: search, read, calculate, work on files, plan trips."""

import sys

from language import phrase

sys.modules["tools.phrase"] = phrase  # where released programs import Phrase from
