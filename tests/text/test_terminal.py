from wcwidth import wcswidth

from semantic_db.text.terminal import columns_of


def test_columns_are_counted_as_wcwidth_counts_them():
    for code in [*range(0x20, 0x7F), *range(0xA0, 0x400), 0x4E2D, 0x1F600]:
        text = f"é{chr(code)}a"
        assert columns_of(text) == wcswidth(text), hex(code)
