"""The pool: every task gets one answer, and a lost worker costs one task."""

import os

import pytest
from doubleagent.core import workers


def square_or_die(number):
    if number % 50 == 7:
        os._exit(3)
    return number * number


def refuse(number):
    raise ValueError(f"not {number}")


def test_a_death_in_a_batch_costs_only_the_task_at_hand():
    with workers.Pool(2) as pool:
        results = sorted(pool.run(square_or_die, iter(range(300)), lambda number: 1))
    lost = workers.Lost("the worker died (exit code 3)")
    assert results == [(number, lost if number % 50 == 7 else number * number) for number in range(300)]


def test_what_a_task_raises_is_raised():
    with pytest.raises(ValueError, match="not 5"):
        workers.run_all(refuse, [5, 5], 2)


def test_large_tasks_travel_alone_and_the_first_spread_out():
    sizes = [1, 1, 1, 1 << 20, 1 << 20, 1, 1, 1]
    batches = workers._batches(enumerate(sizes), int, 2)
    assert [[index for index, _ in batch] for batch in batches] == [[0], [1], [2, 3], [4], [5, 6, 7]]
