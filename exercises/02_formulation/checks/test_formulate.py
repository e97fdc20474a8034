"""The public checks, as they were made from a master notebook.

Each takes the answers from `student`, and has its own copy of the imports and helpers.
"""

import numpy as np
import pytest

from grader import as_numbers, assert_close, assert_options, require


@pytest.mark.question("choices")
@pytest.mark.points(0)
def test_choices_are_options(student):
    """Each choice is among the options"""
    inputs = student.inputs
    assert_options(inputs, ["shop", "day", "weekend", "temperature", "footfall", "queue", "sold"])
    require(isinstance(inputs, list | tuple), "`inputs` must be a list of names.")
    task = student.task
    assert_options(task, ["regression", "classification", "ranking"])
    unit = student.unit
    assert_options(unit, ["loaf", "day", "shop"])


@pytest.mark.question("baseline")
@pytest.mark.points(1)
def test_baseline_example(student):
    """The baseline is about 144 loaves, and loses about 50 coins a day"""
    baseline = student.baseline
    assert_close(baseline, 144, rtol=1, scale=1.01, what="`baseline`")
    baseline_cost = student.baseline_cost
    assert_close(baseline_cost, 50, rtol=1, scale=1, what="`baseline_cost`")


@pytest.mark.question("fit")
@pytest.mark.points(1)
def test_fit_beats_the_baseline(student):
    """There is a prediction for each test row, and they lose less than the baseline"""
    predictions = student.predictions
    require(np.ptp(as_numbers(predictions, (84,))) > 0, "The predictions are all the same.")
    fit_cost = student.fit_cost
    require(0 <= as_numbers(fit_cost, ()) < 50, "The fit should lose less than the baseline does.")
