"""From a text to a word's ten nearest, by gensim's default Word2Vec: with_gensim.py TEXT WORD."""

import re
import sys
from pathlib import Path

from gensim.models import Word2Vec


def main(path: str, word: str) -> None:
    text = Path(path).read_text(encoding="utf-8-sig").replace("’", "'").lower()
    pieces = re.split(r"""[.!?]["'”)\]]*(?:\s|$)|\n[ \t]*\n""", text)
    sentences = filter(None, map(re.compile(r"[^\W_]+(?:'[^\W_]+)*").findall, pieces))
    print(Word2Vec(list(sentences)).wv.most_similar(word))


if __name__ == "__main__":
    main(*sys.argv[1:])
