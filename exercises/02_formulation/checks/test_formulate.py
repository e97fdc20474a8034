import numpy as np
import pytest

from grader import as_numbers, assert_close, assert_options, require

COLUMNS = ["shop", "day", "weekend", "temperature", "footfall", "queue", "sold"]


@pytest.mark.question("choices")
@pytest.mark.points(0)
def test_choices_are_options(student):
    """Each choice is among the options."""
    assert_options(student.inputs, COLUMNS)
    require(isinstance(student.inputs, list | tuple), "`inputs` must be a list of names.")
    assert_options(student.task, ["regression", "classification", "ranking"])
    assert_options(student.unit, ["loaf", "day", "shop"])


@pytest.mark.question("baseline")
def test_baseline_example(student):
    """The baseline is about 144 loaves, and loses about 50 coins a day."""
    assert_close(student.baseline, 144, rtol=1, scale=1.01, what="`baseline`")
    assert_close(student.baseline_cost, 50, rtol=1, scale=1, what="`baseline_cost`")


@pytest.mark.question("fit")
def test_fit_beats_the_baseline(student):
    """There is a prediction for each test row, and they lose less than the baseline."""
    predictions = as_numbers(student.predictions, (84,))
    require(np.ptp(predictions) > 0, "The predictions are all the same.")
    cost = as_numbers(student.fit_cost, ())
    require(0 <= cost < 50, "The fit should lose less than the baseline does.")
