"""Given R's random numbers, the polynomial lab's reference reproduces the table computed in R."""

import runpy
from decimal import Decimal
from statistics import NormalDist

import numpy as np
import pytest
from support import ROOT

REFERENCE = ROOT / "solutions/01_targets/polynomial_lab/reference.py"
SEED, REPLICATIONS, ROWS = 2026102101, 200, 50

# Training MSE, target risk and its MCSE, optimism and its MCSE. As text, to keep the digits shown.
PUBLISHED = {
    1: ["0.48989", "0.53407", "0.0016039", "0.044178", "0.0073334"],
    2: ["0.46359", "0.52189", "0.0016984", "0.058303", "0.0070737"],
    8: ["0.40349", "0.84472", "0.0778877", "0.441230", "0.0780512"],
}


class RGenerator:
    """R's default generator after `set.seed`, behind the two numpy methods that the lab calls."""

    def __init__(self, seed):
        states = []
        for _ in range(51 + 624):
            seed = (69069 * seed + 1) % 2**32
            states.append(seed)
        self.bits = np.random.MT19937()
        self.bits.state = {"bit_generator": "MT19937", "state": {"key": states[51:], "pos": 624}}

    def uniform(self, low, high, size):
        return low + (high - low) * self.bits.random_raw(size) / 2**32

    def normal(self, loc, scale):
        # R inverts the distribution function, at a level refined by a second uniform.
        coarse, fine = self.uniform(0, 1, (len(loc), 2)).T
        levels = (np.floor(2**27 * coarse) + fine) / 2**27
        return loc + scale * np.array([NormalDist().inv_cdf(level) for level in levels])


@pytest.fixture(scope="module")
def lab():
    return runpy.run_path(str(REFERENCE))


@pytest.fixture(scope="module")
def training_sets(lab):
    rng = RGenerator(SEED)
    return np.stack([lab["draw_sample"](ROWS, rng) for _ in range(REPLICATIONS)], axis=1)


@pytest.mark.parametrize("degree", PUBLISHED)
def test_the_reference_reproduces_the_published_row(lab, training_sets, degree):
    row = lab["summarise"](*lab["replicate"](*training_sets, degree))
    rounded = [
        str(Decimal(value).quantize(Decimal(shown)))
        for value, shown in zip(row, PUBLISHED[degree], strict=True)
    ]
    assert rounded == PUBLISHED[degree]
