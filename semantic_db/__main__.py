import sys

from semantic_db.cli import main

sys.exit(main())
