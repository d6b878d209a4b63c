"""Tables of every size, on any number of threads."""

from pathlib import Path

import pyarrow as pa

from tests.conformance.samples import ORDER_TYPES, orders
from tests.conformance.subject import assert_same


def test_one_row(subject):
    assert_same(subject.read(subject.stored(orders(1)), ORDER_TYPES), orders(1))


def test_no_rows(subject):
    location = subject.stored(orders(0))
    assert subject.adapter.count_rows(location) == 0
    back = subject.read(location, ORDER_TYPES)
    assert len(back) == 0
    assert back.column_names == (list(ORDER_TYPES) if subject.adapter.empty_keeps_columns else [])


def test_nulls_at_the_start_the_end_and_across_a_row(subject):
    table = pa.table(
        {
            "id": [0, 1, 2, 3],
            "city": [None, None, "Lyon", None],
            "amount": [0.5, None, None, None],
            "paid": [None, None, None, True],
        }
    )
    assert_same(subject.read(subject.stored(table), ORDER_TYPES), table)


def test_a_column_whose_only_value_comes_last(subject):
    count = 9000
    table = pa.table({"id": range(count), "amount": [None] * (count - 1) + [0.5]})
    assert_same(subject.read(subject.stored(table), {"id": "int64", "amount": "float64"}), table)


def test_many_batches_give_the_same_on_one_thread_and_on_eight(subject):
    table = orders(subject.adapter.many_rows)
    serial, parallel = (subject.stored(table, "--threads", threads) for threads in (1, 8))
    assert subject.adapter.count_rows(parallel) == len(table)
    assert_same(subject.read(serial, ORDER_TYPES, "--threads", 8), table)
    assert_same(subject.read(parallel, ORDER_TYPES, "--threads", 1), table)
    if not subject.adapter.is_store:
        same_bytes = Path(serial).read_bytes() == Path(parallel).read_bytes()
        assert same_bytes


def test_the_least_memory_is_enough(subject):
    table = orders(subject.adapter.many_rows)
    location = subject.stored(table, "--memory", "16MiB")
    assert_same(subject.read(location, ORDER_TYPES, "--memory", "16MiB"), table)
