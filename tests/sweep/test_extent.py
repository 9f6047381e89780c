"""The cut that follows from what the steps have said."""

import numpy as np
import pytest

from harvester.sweep.extent import Extent
from harvester.sweep.ranking import CUTS


def best_near(size):
    return 2 - 2 * np.log(CUTS / size) ** 2


@pytest.mark.parametrize("odds", [-4, -0.5, 0.5, 4])
def test_a_doubtful_class_is_cut_as_a_closed_or_as_an_open_one_and_never_between(odds):
    extent = Extent((odds,), (best_near(20),), (best_near(2000),))
    assert extent.size == pytest.approx(2000 if odds > 0 else 20, rel=0.15)


def test_what_a_short_shortlist_said_of_a_class_outlasts_it():
    restarted = Extent((-3.0, -3.0), (best_near(20),) * 2, (best_near(200),) * 2).restarted()
    extent = Extent((*restarted.open_odds, 2.0), (best_near(40),), (best_near(2000),))
    assert extent.size == pytest.approx(40, rel=0.15)
