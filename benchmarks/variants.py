"""The time to grade one class on many variants, and on one."""

import random
import re

import click
from measure import GRADER, measured, run, scratch, write

ANSWERS = ("sd / n**0.5", "np.sqrt(sd**2 / n)", "sd / n", "sd / (n - 1) ** 0.5", "sd * {0} / n")


@click.command(help=__doc__)
@click.option("--students", default=300, show_default=True)
@click.option("--variants", default=20, show_default=True)
def main(students: int, variants: int) -> None:
    for count in (1, variants):
        with scratch() as root:
            course, chance = root / "course", random.Random(0)
            run(GRADER, "new", "course", course)
            run(GRADER, "new", "exercise", "exam", "--variants", "--course", course)
            settings = course / "exercises/course.toml"
            settings.write_text(
                re.sub(r"variants = \d+", f"variants = {count}", settings.read_text())
            )
            for number in range(students):
                error = chance.choices(ANSWERS, [4, 2, 2, 1, 1])[0].format(number)
                source = (
                    f"import numpy as np\nstandard_error = {error}\nt = (mean - 5) / standard_error"
                )
                write(root, {f"in/s{number}/exam.py": f"{source}  # {number}\n"})
            with measured() as cost:
                run(GRADER, "grade", root / "in", "--out", root / "out", "--course", course)
            click.echo(f"{count} variants: {cost.wall:.1f} s, {cost.cpu:.1f} s of CPU")


if __name__ == "__main__":
    main()
