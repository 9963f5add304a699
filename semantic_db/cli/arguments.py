"""What every subcommand's argument parser has in common."""

import argparse
from typing import NoReturn

from semantic_db.output import Output

_WRONG_ARGUMENTS = 2


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str | None, epilog: str | None = None) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(prog, description=description, epilog=epilog, formatter_class=formatter)

    def error(self, message: str) -> NoReturn:
        Output().error(f"{message}; see {self.prog} --help")
        raise SystemExit(_WRONG_ARGUMENTS)
