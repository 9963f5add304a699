"""The rules, and the transactions that change them.

`Knowledge` holds contexts and a `Context` holds rules. Inside, an operator's rules are a dict of
edits over an immutable table of arrays, but no caller can tell which of the two holds a rule.
Single rules need no numpy; it is imported by the first step that takes a whole operator.
"""
