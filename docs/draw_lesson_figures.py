"""Draw the lessons' figures: python docs/draw_lesson_figures.py

The colours are mid-tones on no background, so that one file suits a light page and a dark one.
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from numpy.polynomial import Polynomial
from numpy.typing import NDArray

Array = NDArray[np.float64]

EXERCISES = Path(__file__).resolve().parents[1] / "exercises"
GREY, BLUE, ORANGE, GREEN = "#888888", "#3d8bd4", "#d1702a", "#2f9e73"
WIDTH = 4.4  # inches: about a phone's width, so the text is hardly scaled there
GRID = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 55))  # closer at the ends, where fits bend most
NOISE = 0.3  # the standard deviation of Y at each x


def panels(height: float, count: int = 1) -> tuple[Figure, list[Axes]]:
    figure, _ = plt.subplots(count, figsize=(WIDTH, height), sharex=True, layout="constrained")
    return figure, figure.axes


def threshold() -> Figure:
    figure, (axes,) = panels(3)
    axes.plot([0, 1], [1, 1], color=BLUE)
    axes.plot([0, 1], [0, 5], color=ORANGE)
    axes.fill_between([0, 0.2, 1], [0, 1, 1], color=GREY, alpha=0.15, linewidth=0)
    axes.plot([0.2, 0.2], [0, 1], ":", color=GREY)
    axes.plot(0.2, 1, "o", color=GREY)
    axes.text(0.98, 1.15, "carry the umbrella", color=BLUE, ha="right")
    axes.text(0.7, 3.7, "leave it at home", color=ORANGE, ha="right")
    axes.annotate("threshold", (0.2, 1), (0.04, 2.2), arrowprops={"arrowstyle": "-", "color": GREY})
    axes.set(xlim=(0, 1), ylim=(0, 5), xlabel="chance of rain", ylabel="expected cost")
    return figure


def truth(x: Array) -> Array:
    return np.sin(3 * x)


def sample(rng: np.random.Generator) -> tuple[Array, Array]:
    """One row in each of twelve equal pieces of [-1, 1]."""
    x = (np.arange(12) + rng.uniform(size=12)) / 6 - 1
    return x, truth(x) + rng.normal(0, NOISE, 12)


def polynomial_fits() -> Figure:
    figure, column = panels(5.6, 3)
    x, y = sample(np.random.default_rng(8))
    for axes, degree in zip(column, (1, 3, 9), strict=True):
        fit = Polynomial.fit(x, y, degree)
        training = np.mean((fit(x) - y) ** 2)
        midpoints = (np.arange(2000) + 0.5) / 1000 - 1
        risk = np.mean((fit(midpoints) - truth(midpoints)) ** 2) + NOISE**2
        axes.plot(GRID, truth(GRID), "--", color=GREY)
        axes.plot(GRID, fit(GRID), color=BLUE)
        axes.plot(x, y, "o", color=ORANGE, markersize=5)
        axes.set_title(f"Degree {degree}: training risk {training:.2f}, true risk {risk:.2f}")
        axes.set(ylim=(-2, 2), xticks=(-1, 0, 1), yticks=(-1, 0, 1), ylabel="y")
    column[-1].set_xlabel("x")
    return figure


def bias_and_variance() -> Figure:
    figure, column = panels(4.6, 2)
    rng = np.random.default_rng(0)
    samples = [sample(rng) for _ in range(2000)]
    titles = {1: "Lines: large bias, small variance", 7: "Degree 7: small bias, large variance"}
    for axes, (degree, title) in zip(column, titles.items(), strict=True):
        fits = np.array([Polynomial.fit(x, y, degree)(GRID) for x, y in samples])
        axes.plot(GRID, fits[:8].T, color=BLUE, linewidth=1)
        axes.plot(GRID, fits.mean(axis=0), color=ORANGE, linewidth=3)
        axes.plot(GRID, truth(GRID), "--", color=GREY)
        axes.set(title=title, ylim=(-2, 2), xticks=(-1, 0, 1), yticks=(-1, 0, 1), ylabel="y")
    column[-1].set_xlabel("x")
    lines = column[0].lines[-3:]
    figure.legend(lines, ["one fit", "average fit", "target"], loc="outside lower center", ncols=3)
    return figure


def losses() -> Figure:
    figure, (axes,) = panels(3)
    r = np.linspace(-3, 3, 121)
    axes.plot(r, r**2, color=ORANGE, label="squared")
    axes.plot(r, abs(r), "--", color=GREEN, label="absolute")
    slope = np.clip(r, -1, 1)
    axes.plot(r, slope * (r - slope / 2), color=BLUE, linewidth=3, label="Huber")
    axes.set(xlim=(-3, 3), ylim=(0, 4), yticks=range(5), xlabel="error r", ylabel="loss")
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def hit_rate() -> Figure:
    figure, (axes,) = panels(2)
    axes.hlines([0, 1, 0], [-20, -5, 5], [-5, 5, 20], color=BLUE, linewidth=3)
    axes.vlines([-5, 5], 0, 1, color=GREY, linestyles=":")
    axes.set(ylim=(-0.15, 1.15), yticks=(0, 1), xticks=(-20, -5, 0, 5, 20))
    axes.set(xlabel="error in minutes", ylabel="credit")
    return figure


def projection() -> Figure:
    figure, (axes,) = panels(3.2)
    start, stepped, projected = (0.8, 0.0), (1.2, 1.6), (0.6, 0.8)
    axes.add_patch(Circle((0, 0), 1, facecolor=(BLUE, 0.15), edgecolor=BLUE, linewidth=2))
    axes.plot([0, 0.6], [0, 0.8], ":", color=GREY)
    for tail, head, colour in ((start, stepped, ORANGE), (stepped, projected, GREEN)):
        style = {"arrowstyle": "-|>", "color": colour, "linewidth": 2, "shrinkB": 4}
        axes.annotate("", head, tail, arrowprops=style)
    axes.plot(*zip((0, 0), start, stepped, projected, strict=True), "o", color=GREY)
    axes.text(1.15, 0.75, "1. step downhill", color=ORANGE)
    axes.text(0.8, 1.3, "2. project", color=GREEN, ha="right")
    axes.text(0.7, -0.2, "start", ha="right")
    axes.text(-0.1, -0.05, "origin", ha="right")
    axes.text(0, -0.65, "the ball", color=BLUE, ha="center")
    axes.set(xlim=(-1.2, 2.5), ylim=(-1.1, 1.8), aspect="equal")
    axes.set_axis_off()
    return figure


def main() -> None:
    plt.switch_backend("svg")
    plt.style.use("default")
    plt.rc("svg", hashsalt="lessons", fonttype="none")
    plt.rc("font", size=11)
    plt.rcParams["font.sans-serif"] = ["DejaVu Sans", "Arial"]
    plt.rc("text", color=GREY)
    plt.rc("lines", linewidth=2)
    plt.rc("legend", frameon=False, columnspacing=1.2, handlelength=1.6)
    plt.rc("axes", edgecolor=GREY, labelcolor=GREY, titlesize=11)
    plt.rc("axes.spines", top=False, right=False)
    plt.rc("xtick", color=GREY)
    plt.rc("ytick", color=GREY)
    for chapter, drawings in {
        "01_targets": (threshold, polynomial_fits),
        "02_formulation": (losses, hit_rate, bias_and_variance, projection),
    }.items():
        folder = EXERCISES / chapter / "lesson_figures"
        folder.mkdir(exist_ok=True)
        for draw in drawings:
            path = folder / f"{draw.__name__}.svg"
            draw().savefig(path, transparent=True, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
