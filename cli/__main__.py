"""`python -m cli` is the plainplan command, run from a checkout."""

from cli.main import main

raise SystemExit(main())
