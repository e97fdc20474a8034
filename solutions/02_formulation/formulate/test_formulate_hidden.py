"""The hidden checks, as they were made from a master notebook.

Each takes the answers from `student`, and has its own copy of the imports and helpers.
"""

import numpy as np
import io
import pytest

from grader import as_numbers, assert_choice, assert_close, require


def mean_loss(ordered, wanted):
    return np.mean(np.maximum(ordered - wanted, 0) + 3 * np.maximum(wanted - ordered, 0))


@pytest.mark.question("choices")
@pytest.mark.points(1)
def test_inputs(student):
    """The inputs are all that is useful and known in time"""
    why = {
        "shop": "No training row has a new shop's number, and that number measures nothing.",
        "day": "The day of the month is only a label. What matters of it is in `weekend`.",
        "weekend": "The calendar is known the evening before, and sales differ at weekends.",
        "temperature": "It is a forecast, so it is known when the order is placed.",
        "footfall": "It is an expectation, known the evening before, and tells shops apart.",
        "queue": "The queue is known only once the day is over, too late for the order.",
        "sold": "That is what has to be predicted.",
    }
    inputs = student.inputs
    assert_choice(inputs, ["weekend", "temperature", "footfall"], why)


@pytest.mark.question("choices")
@pytest.mark.points(1)
def test_task_and_unit(student):
    """The task and the unit fit the use to which the rule is put"""
    why = {
        "task": "The order is an amount, and its loss grows with the distance from another amount.",
        "unit": "The rule is for new shops, and the days of one shop are alike.",
    }
    task = student.task
    unit = student.unit
    answer = {"task": task, "unit": unit}
    assert_choice(answer, {"task": "regression", "unit": "shop"}, why)


@pytest.mark.question("baseline")
@pytest.mark.points(2)
def test_baseline(student, rng, replace_data):
    """The baseline is a best constant, on other data too"""
    COLUMNS = 'shop,day,weekend,temperature,footfall,queue,sold'
    def other_shops():
        """The training rows and the test rows of another chain."""
        shop, day = (np.repeat(np.arange(1, 13), 28), np.tile(np.arange(1, 29), 12))
        weekend = np.isin(day % 7, (6, 0))
        temperature, footfall = (rng.integers(0, 30, 336), rng.integers(200, 900, 336))
        own = rng.normal(0, 12, 13)[shop]
        sold = np.round(70 + 0.2 * footfall + 30 * weekend - temperature + own + rng.normal(0, 9, 336))
        queue = np.round(sold / 14 + rng.normal(0, 1, 336))
        table = np.column_stack([shop, day, weekend, temperature, footfall, queue, sold])
        text = '\n'.join([COLUMNS, *(','.join((f'{value:.0f}' for value in row)) for row in table)])
        replace_data({'data/bakery.csv': text + '\n'})
        data = np.genfromtxt(io.StringIO(text), delimiter=',', names=True)
        return (data[shop <= 9], data[shop > 9])
    train_rows, test_rows = other_shops()
    sold = train_rows["sold"]
    least = min(mean_loss(order, sold) for order in sold)
    is_best = mean_loss(as_numbers(student.baseline, ()), sold) <= least * (1 + 1e-06)
    require(is_best, "Another constant has a smaller mean loss on the training rows.")


@pytest.mark.question("baseline")
@pytest.mark.points(1)
def test_baseline_cost(student, rng, replace_data):
    """The baseline's cost is its mean loss in the held-out shops"""
    COLUMNS = 'shop,day,weekend,temperature,footfall,queue,sold'
    def other_shops():
        """The training rows and the test rows of another chain."""
        shop, day = (np.repeat(np.arange(1, 13), 28), np.tile(np.arange(1, 29), 12))
        weekend = np.isin(day % 7, (6, 0))
        temperature, footfall = (rng.integers(0, 30, 336), rng.integers(200, 900, 336))
        own = rng.normal(0, 12, 13)[shop]
        sold = np.round(70 + 0.2 * footfall + 30 * weekend - temperature + own + rng.normal(0, 9, 336))
        queue = np.round(sold / 14 + rng.normal(0, 1, 336))
        table = np.column_stack([shop, day, weekend, temperature, footfall, queue, sold])
        text = '\n'.join([COLUMNS, *(','.join((f'{value:.0f}' for value in row)) for row in table)])
        replace_data({'data/bakery.csv': text + '\n'})
        data = np.genfromtxt(io.StringIO(text), delimiter=',', names=True)
        return (data[shop <= 9], data[shop > 9])
    train_rows, test_rows = other_shops()
    order = as_numbers(student.baseline, ())
    assert_close(student.baseline_cost, mean_loss(order, test_rows['sold']))


@pytest.mark.question("fit")
@pytest.mark.points(2)
def test_predictions(student, rng, replace_data):
    """The predictions are those of least squares on your inputs"""
    COLUMNS = 'shop,day,weekend,temperature,footfall,queue,sold'
    def other_shops():
        """The training rows and the test rows of another chain."""
        shop, day = (np.repeat(np.arange(1, 13), 28), np.tile(np.arange(1, 29), 12))
        weekend = np.isin(day % 7, (6, 0))
        temperature, footfall = (rng.integers(0, 30, 336), rng.integers(200, 900, 336))
        own = rng.normal(0, 12, 13)[shop]
        sold = np.round(70 + 0.2 * footfall + 30 * weekend - temperature + own + rng.normal(0, 9, 336))
        queue = np.round(sold / 14 + rng.normal(0, 1, 336))
        table = np.column_stack([shop, day, weekend, temperature, footfall, queue, sold])
        text = '\n'.join([COLUMNS, *(','.join((f'{value:.0f}' for value in row)) for row in table)])
        replace_data({'data/bakery.csv': text + '\n'})
        data = np.genfromtxt(io.StringIO(text), delimiter=',', names=True)
        return (data[shop <= 9], data[shop > 9])
    train_rows, test_rows = other_shops()
    names = [name for name in COLUMNS.split(',') if name in str(student.inputs).lower()]


    def matrix(rows):
        return np.column_stack([np.ones(len(rows)), *(rows[name] for name in names)])


    fitted = np.linalg.lstsq(matrix(train_rows), train_rows["sold"], rcond=None)[0]
    assert_close(student.predictions, matrix(test_rows) @ fitted, rtol=0.0001)


@pytest.mark.question("fit")
@pytest.mark.points(1)
def test_fit_cost(student, rng, replace_data):
    """The fit's cost is its mean loss in the held-out shops"""
    COLUMNS = 'shop,day,weekend,temperature,footfall,queue,sold'
    def other_shops():
        """The training rows and the test rows of another chain."""
        shop, day = (np.repeat(np.arange(1, 13), 28), np.tile(np.arange(1, 29), 12))
        weekend = np.isin(day % 7, (6, 0))
        temperature, footfall = (rng.integers(0, 30, 336), rng.integers(200, 900, 336))
        own = rng.normal(0, 12, 13)[shop]
        sold = np.round(70 + 0.2 * footfall + 30 * weekend - temperature + own + rng.normal(0, 9, 336))
        queue = np.round(sold / 14 + rng.normal(0, 1, 336))
        table = np.column_stack([shop, day, weekend, temperature, footfall, queue, sold])
        text = '\n'.join([COLUMNS, *(','.join((f'{value:.0f}' for value in row)) for row in table)])
        replace_data({'data/bakery.csv': text + '\n'})
        data = np.genfromtxt(io.StringIO(text), delimiter=',', names=True)
        return (data[shop <= 9], data[shop > 9])
    train_rows, test_rows = other_shops()
    orders = as_numbers(student.predictions, (84,))
    assert_close(student.fit_cost, mean_loss(orders, test_rows['sold']))


@pytest.mark.question("formulation")
@pytest.mark.points(4)
@pytest.mark.manual(
    rubric={
        "The input and output spaces are stated, with only what is known in time": 1,
        "The hypothesis space is a definite set of functions": 1,
        "The loss charges 1 for a spare loaf and 3 for a lost sale, and the metric fits it": 1,
        "The population is new shops, and the unit is a shop": 1,
    }
)
def test_formulation():
    """The problem is stated in full"""


@pytest.mark.question("plot")
@pytest.mark.points(2)
@pytest.mark.manual(
    rubric={
        "It shows the errors of each held-out shop apart": 1,
        "The axes are labelled, and one can see where the error is zero": 1,
    }
)
def test_plot():
    """A plot shows how the errors differ between shops"""


@pytest.mark.question("defence")
@pytest.mark.points(4)
@pytest.mark.manual(
    rubric={
        "Shops are held out because the rule is for new shops": 1,
        "It orders more than the mean, since the two errors cost differently": 1,
        "It names the 3/4 quantile, or fits by the true loss": 1,
        "The estimate rests on only three shops": 1,
    }
)
def test_defence():
    """The choices are defended"""
