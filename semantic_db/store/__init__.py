"""Rules and contexts.

Small knowledge is dicts. Large knowledge is arrays under a dict of edits, and that part, `packed`,
is imported only when needed. Callers see `Knowledge`, `Context` and the whole-operator steps in
`inverse`, `mapping` and `search`, and cannot tell which is in use.
"""
