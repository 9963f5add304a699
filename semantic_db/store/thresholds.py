"""The sizes from which arrays beat dicts, counting the import of numpy. Results never differ."""

# An operator with this many kets is packed before a step that reads all of it.
PACKED_KETS = 50_000
# `map` works on arrays from this many inputs.
MAPPED_KETS = 2_000
# Names are looked up in arrays from this many candidates.
PACKED_NAMES = 3_000
# A file of this size is scanned in bulk.
BULK_BYTES = 1_000_000
# A packed rule of this length is recalled without turning its labels into text.
LAZY_KETS = 12
# New rules are merged into arrays once they amount to this share of them.
REPACK_SHARE = 1 / 32
