"""Bar charts."""

from collections.abc import Mapping

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Count
from semantic_db.evaluator.registry import operator
from semantic_db.layout import padded
from semantic_db.limits import check_size
from semantic_db.output import Output
from semantic_db.values.kets import Kets

_RULE = "-" * 10


@operator("bar-chart", on="sp")
def bar_chart(machine: Machine, kets: Kets, width: Count) -> Kets:
    """Print a bar for each coefficient. The largest is `width` long.

    sa: bar-chart[8] (|tea> + 4|coffee> + 3|milk>)
    ----------
    tea    : ||
    coffee : ||||||||
    milk   : ||||||
    ----------
    |bar chart>
    """
    largest = max(kets.values(), default=0.0)
    # Rounded first, or 0.29 of 100 would fall just short of 29.
    lengths = {x: int(round(c / largest * width, 9)) if c > 0 else 0 for x, c in kets.items()}
    print_bars(machine.output, lengths)
    return {"bar chart": 1.0}


@operator("sorted-bar-chart", on="sp")
def sorted_bar_chart(machine: Machine, kets: Kets, width: Count) -> Kets:
    """Print a `bar-chart` with the highest first.

    sa: sorted-bar-chart[8] (|tea> + 4|coffee>)
    ----------
    coffee : ||||||||
    tea    : ||
    ----------
    |bar chart>
    """
    return bar_chart(machine, dict(sorted(kets.items(), key=lambda term: -term[1])), width)


@operator("raw-bar-chart", on="sp")
def raw_bar_chart(machine: Machine, kets: Kets) -> Kets:
    """Print a bar as long as each coefficient, rounded down.

    sa: raw-bar-chart (2.5|tea> + 4|coffee>)
    ----------
    tea    : ||
    coffee : ||||
    ----------
    |raw bar chart>
    """
    print_bars(machine.output, {label: max(int(c), 0) for label, c in kets.items()})
    return {"raw bar chart": 1.0}


@operator("plot", on="sp")
def plot(machine: Machine, kets: Kets) -> Kets:
    """Show a bar chart: as text, or in a notebook as a picture. `save-plot` writes it to a file.

    sa: plot (2|tea> + 4|coffee> - |milk>)
    tea      2       │████████████
    coffee   4       │████████████████████████
    milk    -1 ██████│
    |plot>
    """
    from semantic_db.pictures import BarChart

    if not kets:
        return {}
    chart = BarChart(kets)
    machine.output.show(chart)
    for note in chart.notes:
        machine.output.note(note)
    return {"plot": 1.0}


def print_bars(output: Output, lengths: Mapping[str, int]) -> None:
    if not lengths:
        return
    check_size(sum(lengths.values()), "this chart")
    rows = zip(padded(output, list(lengths)), lengths.values(), strict=True)
    output.print(_RULE)
    output.print_lines(f"{label} : {'|' * length}" for label, length in rows)
    output.print(_RULE)
