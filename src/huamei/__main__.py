"""`python -m huamei` is the `huamei` command."""

import sys

from huamei.cli import main

sys.exit(main())
