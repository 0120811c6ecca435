from itertools import count, islice

import pytest

from huamei.engine.threads import map_ahead


def test_results_keep_their_order_and_few_items_are_read_ahead():
    items = count()
    assert list(islice(map_ahead(str, items, 2), 50)) == [str(n) for n in range(50)]
    assert next(items) <= 55


def test_a_failure_comes_in_its_turn():
    results = map_ahead(int, ["1", "x", "3"], 2)
    assert next(results) == 1
    with pytest.raises(ValueError, match="x"):
        next(results)
