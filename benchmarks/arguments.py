"""The command line that speed.py and quality.py share."""

import argparse
from collections.abc import Mapping


class Parser(argparse.ArgumentParser):
    """After its own arguments come the `names` of measurements, which its help lists."""

    def __init__(self, module: str, about: str | None, measurements: Mapping[str, str]) -> None:
        width = max(map(len, measurements)) + 2
        listing = "".join(f"\n  {name:{width}}{summary}" for name, summary in measurements.items())
        super().__init__(
            prog=f"python -m benchmarks.{module}",
            description=about,
            epilog=f"measurements:{listing}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        self._names = list(measurements)

    def parse(self) -> argparse.Namespace:
        self.add_argument("names", metavar="NAME", nargs="*", help="default: all measurements")
        arguments = self.parse_args()
        if unknown := [name for name in arguments.names if name not in self._names]:
            self.error(f"no measurement {unknown[0]!r}; choose from {', '.join(self._names)}")
        arguments.names = arguments.names or self._names
        return arguments
