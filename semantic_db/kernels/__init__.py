"""Array algorithms on numpy. They know labels and rows, but nothing of rules or the language."""
