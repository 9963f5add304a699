"""Link file to wikivec rules, with DuckDB."""

import sys

import duckdb

READ_PAGES = """
CREATE TABLE pages AS
SELECT '|' || right(md5(split_part(split_part(line, '>', 1), '|', 2)), 6) || '>' AS ket,
       rtrim(split_part(line, ' => ', 2), '>') AS body
FROM read_csv($source, columns = {'line': 'VARCHAR'}, header = false, auto_detect = false,
              delim = '\x1f', quote = '', escape = '')
WHERE line IS NOT NULL
"""

LIST_KETS = "SET VARIABLE kets = (SELECT list(ket ORDER BY rowid) FROM pages)"

# Few pages share a hash, so only their links are counted. Sorting lists of page numbers is
# several times faster than an ordered aggregate.
WRITE_WIKIVECS = """
COPY (
    WITH colliding AS MATERIALIZED (
        SELECT target
        FROM (SELECT ket, split_part(unnest(string_split(body, '>')), '|', 2) AS target
              FROM pages WHERE ket IN (SELECT ket FROM pages GROUP BY ket HAVING count(*) > 1))
        GROUP BY target, ket HAVING count(*) > 1
    ),
    wikivecs AS (
        SELECT target, list_select(getvariable('kets'), list_sort(list(page))) AS kets
        FROM (SELECT (rowid + 1)::INTEGER AS page,
                     split_part(unnest(string_split(body, '>')), '|', 2) AS target FROM pages)
        GROUP BY target
    )
    SELECT 'wikivec |' || target || '> => ' || array_to_string(
        CASE WHEN target IN (FROM colliding) THEN list_transform(
            list_filter(kets, lambda ket, place: list_position(kets, ket) = place),
            lambda ket: concat(nullif(len(list_filter(kets, lambda other: other = ket)), 1), ket)
        ) ELSE kets END, ' + ')
    FROM wikivecs
) TO $destination (FORMAT csv, HEADER false, DELIMITER '\x1f', QUOTE '', ESCAPE '')
"""


def main(source: str, destination: str) -> None:
    with duckdb.connect() as connection:
        connection.execute(READ_PAGES, {"source": source})
        connection.execute(LIST_KETS)
        connection.execute("SET preserve_insertion_order = false")
        connection.execute(WRITE_WIKIVECS, {"destination": destination})


if __name__ == "__main__":
    main(*sys.argv[1:])
