"""Results as plain values, and the functions that render them.

`tables`, `rankings` and `pictures` hold the values, with whole labels and exact numbers. `text`,
`html`, `records`, `dot` and `svg_png` render them. `Output.show` takes any `Result`.
"""

from semantic_db.results.pictures import BarChart, Bars, Graph
from semantic_db.results.rankings import Block, Comparison, Correlation, Ranking, WordPairs
from semantic_db.results.tables import Grid, Matrices, Table

Answer = Ranking | Block | Comparison | WordPairs | Correlation
Result = Table | Matrices | Grid | Bars | BarChart | Graph | Answer
