"""`python -m tirbridge`."""

import sys

from .cli import main

sys.exit(main())
