"""The array operations that features share, against plain loops."""

from itertools import combinations_with_replacement

import numpy as np
import pytest

from guidenb.blocks.arrays import best_stretch, shares_nearby, smallest_shared, table


@pytest.mark.parametrize("count", [1, 2, 7, 30])
def test_shares_nearby_leave_out_the_column_itself_and_stop_at_the_ends(count):
    part, whole = np.random.default_rng(count).integers(0, 50, (2, count))
    wanted = [
        [part[near].sum() / (whole[near].sum() + 1) for near in windows]
        for reach in (2, 6)
        for windows in (
            [slice(max(at - reach, 0), at) for at in range(count)],
            [slice(at + 1, at + 1 + reach) for at in range(count)],
        )
    ]
    assert shares_nearby(part, whole, (2, 6)).tolist() == wanted


@pytest.mark.parametrize("count", [1, 2, 7, 30])
def test_no_stretch_has_a_higher_sum_than_the_best(count):
    gains = np.random.default_rng(count).integers(-9, 9, count)
    spans = combinations_with_replacement(range(count + 1), 2)
    assert gains[slice(*best_stretch(gains))].sum() == max(gains[a:b].sum() for a, b in spans)


def test_the_smallest_shared_span_is_the_innermost():
    start, stop = np.array([(0, 6), (0, 1), (1, 5), (2, 4), (2, 3), (4, 5)]).T
    assert smallest_shared(start, stop, 2, 6).tolist() == [0, 2, 4, 3, 2, 0]


def test_a_table_stacks_lists_rows_and_tables():
    turned = np.array([[3, 5], [4, 6]]).T
    assert table([True, False], np.arange(2), turned).tolist() == [[1, 0], [0, 1], [3, 4], [5, 6]]


def test_a_table_of_no_columns_keeps_its_rows():
    assert table([], np.zeros((2, 0))).shape == (3, 0)
