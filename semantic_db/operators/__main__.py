"""Prints the reference page: python -m semantic_db.operators > docs/built-ins.md"""

import sys

from semantic_db.evaluator.reference import reference_page

sys.stdout.buffer.write(reference_page().encode())
