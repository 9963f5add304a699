"""Link file to wikivec rules, with polars."""

import sys
from collections import Counter
from hashlib import md5

import polars as pl


def read_links(source: str) -> tuple[pl.Series, pl.DataFrame]:
    """Return the hash of each page as a ket, and each link's `page` number and `target`."""
    # With these separators the CSV reader gives a row for each ket, faster than splitting lines.
    kets = (
        pl.scan_csv(
            source,
            has_header=False,
            separator="|",
            eol_char=">",
            quote_char=None,
            schema={"before": pl.String, "target": pl.String},
        )
        .drop_nulls("target")
        .select("target", is_page=pl.col("before").str.ends_with("links-to "))
        .collect()
    )
    pages = kets.filter("is_page")["target"].to_list()
    hashes = pl.Series([f"|{md5(page.encode()).hexdigest()[-6:]}>" for page in pages])
    numbered = kets.with_columns(page=pl.col("is_page").cum_sum() - 1)
    return hashes, numbered.filter(~pl.col("is_page")).select("page", "target")


def main(source: str, destination: str) -> None:
    hashes, links = read_links(source)
    links = links.with_columns(ket=hashes.gather(links["page"]))
    # Few pages share a hash, so look for collisions among their links alone.
    suspects = links.filter(hashes.is_duplicated().gather(links["page"])).drop("page")
    colliding = suspects.filter(suspects.is_duplicated())["target"]
    collides = pl.col("target").is_in(colliding.implode())

    # The streaming engine is slower at gathering lists.
    wikivecs = links.lazy().group_by("target").agg("ket").collect(engine="in-memory")
    line = pl.format("wikivec |{}> => {}", "target", pl.col("ket").list.join(" + "))
    plain = wikivecs.lazy().filter(~collides).select(line)
    plain.sink_csv(destination, include_header=False, quote_style="never")
    with open(destination, "a", encoding="utf-8", newline="\n") as out:
        for target, kets in wikivecs.filter(collides).iter_rows():
            terms = (f"{n}{ket}" if n > 1 else ket for ket, n in Counter(kets).items())
            out.write(f"wikivec |{target}> => {' + '.join(terms)}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
