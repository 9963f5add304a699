"""Dedicated scripts that turn a link file into wikivec rules: `python SCRIPT LINKS OUT`.

They read only what `make_links` writes: one `links-to` rule a page, no target twice in a rule.
They write what `save[wikivec]` writes, though with the lines in any order and without a sync.
"""
