"""Which jobs a program becomes."""

import inspect

import numpy as np
import pytest

import warpline as wl
from service import eventually, jobs, noise, same, steps_of, tensors
from warpline._api import operands
from warpline._graph import backlog, building, evaluation

LARGE = noise(100, 100)


def test_a_live_array_on_the_way_is_not_computed_again():
    x = wl.exp(wl.asarray(LARGE))
    u, s, _ = wl.linalg.svd(x)
    with jobs(1):
        same(s, np.linalg.svdvals(np.exp(LARGE)), 5000)
    assert steps_of(x + u) == ["add"]


def test_nor_is_one_that_only_another_array_depends_on():
    shared = wl.exp(wl.asarray(LARGE))
    first, second = shared + 1, shared.T * 2
    del shared
    wl.eval(first)
    assert steps_of(second) == ["permute_dims", "multiply"]
    same(second, np.exp(LARGE).T * 2)


def test_what_nobody_holds_is_not_kept():
    before = tensors()
    same(wl.sum(wl.exp(wl.asarray(LARGE)) * 2), np.sum(np.exp(LARGE) * 2))
    assert tensors() <= before


def test_a_view_takes_no_memory():
    wide = wl.broadcast_to(wl.arange(3.0), (1 << 40, 3))
    same(wide[-1] + 1, [1.0, 2, 3])


def test_an_array_too_large_to_keep_can_still_be_reduced():
    x = wl.arange(1 << 20, dtype=wl.float64)
    differences = x[:, None] - x[None, :]
    same(differences[5, :4], [5.0, 4, 3, 2])


@pytest.mark.parametrize("rows", [100, 30_000])
def test_an_array_from_the_host_is_sent_once(rows):
    x = wl.asarray(a := noise(rows, 100))
    same(wl.sum(x), a.sum(), 1e5)
    assert x._node.kept.name in tensors()
    with jobs(1):
        same(wl.max(x), a.max())
    same(x, a, 0)


def test_eval_is_one_job_and_leaves_everything_on_the_service():
    arrays = [wl.asarray(1.0), wl.asarray(LARGE), wl.ones(0), wl.ones(3) * 2]
    with jobs(1):
        wl.eval(*arrays)
        wl.eval(*arrays)
        same(arrays[3], [2.0, 2, 2])
    assert {array._node.kept.name for array in arrays} <= tensors()


def test_iteration_is_one_job():
    x = wl.arange(10_000) * 2
    with jobs(1):
        assert [int(element) for element in x] == list(range(0, 20_000, 2))


@pytest.mark.parametrize("shape", [(4, 5), (300, 200)])
def test_a_length_that_depends_on_the_data_is_known_at_once(shape):
    a = np.round(noise(*shape) * 3)
    x = wl.asarray(a)
    with jobs(1):
        picked = x[:, x[0] > 0]
    same(picked * 2, a[:, a[0] > 0] * 2)
    same(wl.unique_values(x) + 1, np.unique(a) + 1)
    same(wl.nonzero(x)[1] - 1, np.nonzero(a)[1] - 1)


def test_a_mask_from_the_host_needs_no_job_for_its_length():
    with jobs(1):
        same((wl.asarray(LARGE) * 2)[LARGE > 0] + 1, LARGE[LARGE > 0] * 2 + 1)


def test_more_steps_than_a_job_may_have_go_in_several():
    x = wl.zeros(2, dtype=wl.int64)
    for _ in range(10_500):
        x = x + 1
    with jobs(2):
        same(x, [10_500, 10_500])


def test_so_do_more_inputs_and_outputs():
    parts = [wl.asarray([i]) + 1 for i in range(1500)]
    same(wl.concat(parts), np.arange(1500) + 1)
    same(wl.stack([wl.asarray(i) for i in range(1500)]), np.arange(1500))


def test_an_array_larger_than_a_request_goes_in_pieces(monkeypatch):
    monkeypatch.setattr(operands, "MAX_TRANSFER_BYTES", 30_000)
    monkeypatch.setattr(evaluation, "MAX_TRANSFER_BYTES", 30_000)
    x = wl.asarray(LARGE) * 2
    assert steps_of(x) == ["concat", "reshape", "multiply"]
    same(x, LARGE * 2)


def test_a_program_that_asks_for_nothing_does_not_hoard_its_data(monkeypatch):
    monkeypatch.setattr(building, "MAX_PENDING_HOST_BYTES", 5 * LARGE.nbytes)
    total = wl.zeros(())
    for _ in range(20):
        total = total + wl.sum(wl.asarray(LARGE))
        total = total + wl.asarray(LARGE)
    assert len(steps_of(total)) < 20
    same(total, 20 * (LARGE + LARGE.sum()))


@pytest.mark.parametrize("is_checked", [False, True])
@pytest.mark.parametrize("prepare", [wl.jit, lambda function: function])
def test_results_that_nobody_reads_yet_do_not_hoard_their_inputs(monkeypatch, is_checked, prepare):
    monkeypatch.setattr(backlog, "SEARCH_EVERY_BYTES", 5 * LARGE.nbytes)
    advance, x, total, sums = prepare(lambda x: x + 1), wl.asarray(LARGE), 0, []
    before = tensors()
    for _ in range(60):
        x = advance(x)
        total = total + x
        sums.append(wl.sum(x))
        assert not is_checked or wl.max(x) > 0
    wl.eval(x)
    eventually(lambda: len(tensors() - before) < 15)
    same(total, 60 * LARGE + 1830)
    same(wl.stack(sums), LARGE.sum() + LARGE.size * np.arange(1.0, 61))


def test_such_a_result_fails_only_when_it_is_read(monkeypatch):
    monkeypatch.setattr(backlog, "SEARCH_EVERY_BYTES", 1)
    x = wl.asarray(LARGE) * 2
    failing, x = x[0, wl.asarray([100])], x + 1
    same(x, LARGE * 2 + 1)
    with pytest.raises(IndexError, match="out of range"):
        np.asarray(failing)


def test_a_late_failure_names_its_line_each_time():
    line, inverse = inspect.currentframe().f_lineno, wl.linalg.inv(wl.stack([wl.eye(2), wl.ones((2, 2))]))
    for _ in range(2):
        with pytest.raises(np.linalg.LinAlgError, match=rf'(?s)singular\.\n.*_laziness.py", line {line}\n') as caught:
            np.asarray(inverse * 2)
        assert (caught.value.code, caught.value.items) == ("singular", (1,))


@pytest.mark.parametrize("use", [lambda x, i: x[i], wl.take, lambda x, i: x.__setitem__(i, 0) or x])
def test_an_index_out_of_range_is_an_index_error(use):
    with pytest.raises(IndexError, match="(?s)out of range.*test_laziness.py"):
        np.asarray(use(wl.ones(3), wl.asarray([3])))


def test_explain_runs_nothing_and_shows_the_lines():
    with jobs(0):
        line, table = inspect.currentframe().f_lineno, wl.explain(wl.sum(wl.sin(wl.asarray(LARGE)) * 2))
    assert repr(table).splitlines()[1].split(None, 3)[3].split("  ")[0] == "sin, multiply, sum"
    assert f"test_laziness.py:{line}" in table
    assert "Kernels: 0." in wl.explain(wl.asarray(1))
