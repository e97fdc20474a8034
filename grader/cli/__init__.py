"""The `grader` command. These modules parse options, call the library and print.

The library is imported inside each command, so that `grader --help` needs neither numpy nor sympy,
and so that a fork server is already warming up while the judge imports.
"""

import sys
from typing import Any

import click

from grader import __version__
from grader.cli import authors, console, serving, similar, staff, students
from grader.errors import GraderError

INTERRUPTED = 130


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        console.prepare()
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            console.warn("Interrupted.")
            sys.exit(INTERRUPTED)
        except BrokenPipeError:
            raise
        except GraderError as error:
            console.warn(f"Error: {error}")
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            console.warn(f"Error: {where}{error.strerror or error}.")
        sys.exit(2)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="statgrade")
def main() -> None:
    """Grade mathematical and statistical coursework. To see it at work: grader demo"""


for part in (students, staff, serving, authors):
    for command in part.COMMANDS:
        main.add_command(command)
main.add_command(similar.similar)
