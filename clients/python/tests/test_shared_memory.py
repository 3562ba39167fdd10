"""The package over the Unix socket, with shared arrays and ordinary ones."""

import gc
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import warpline as wl
from service import URL, eventually, jobs, metric, noise, same
from warpline._service import client, current
from warpline._shared import staging

pytestmark = pytest.mark.skipif("WARPLINE_SOCKET" not in os.environ, reason="the service has no Unix socket")
LOCAL = f"unix:{os.environ.get('WARPLINE_SOCKET')}"
DTYPES = ["?", "i1", "u2", "i4", "u8", "f2", "f4", "f8", "c8", "c16"]


def shared_bytes():
    return metric("warpline_host_memory_shared_bytes")


def nothing_is_shared():
    gc.collect()
    return shared_bytes() == 0


@pytest.fixture(autouse=True)
def local(monkeypatch):
    monkeypatch.setattr(current, "_current", None)
    wl.connect(LOCAL)
    yield
    current.current_client().close()
    staging.pool.begin()
    eventually(nothing_is_shared)


@pytest.fixture
def bodies(monkeypatch):
    """The sizes of the bodies that cross the socket, both ways."""
    sizes, send = [], client.Client._send

    def counted(self, connection, method, path, body, *rest):
        answer = send(self, connection, method, path, body, *rest)
        sizes.extend([sum(map(len, body.parts)) if body else 0, answer.size_bytes or 0])
        return answer

    monkeypatch.setattr(client.Client, "_send", counted)
    return sizes


def shared(array):
    copy = wl.shared_empty(array.shape, array.dtype)
    copy[...] = array
    return copy


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(), (0, 3), (7,), (300, 1001)])
def test_every_dtype_and_size_goes_in_and_out(dtype, shape):
    x = np.abs(noise(*shape) * 20).astype(dtype)
    out = wl.shared_empty(shape, dtype)
    assert wl.run("flip", shared(x), out=out) is out
    np.testing.assert_array_equal(out, np.flip(x), strict=True)


def test_shared_arrays_need_no_other_memory_and_no_body(bodies):
    a, b = shared(noise(2000, 8, 8) + 8 * np.eye(8)), shared(noise(2000, 8, 3))
    out = wl.shared_empty(b.shape)
    wl.run("solve", a, b, out=out)
    same(out, np.linalg.solve(a, b))
    assert shared_bytes() == a.nbytes + b.nbytes + out.nbytes
    assert max(bodies) < 1000


@pytest.mark.parametrize("op", ["fft", "sum", "solve"])
def test_a_job_of_many_parts_gives_the_bits_that_it_gives_over_tcp(op):
    x = noise(4099, 32, 32, dtype="f4")
    arrays, params = {"fft": ([x], {}), "sum": ([x], {"axis": -1}), "solve": ([x, x[..., :2]], {})}[op]
    got = wl.run(op, *map(shared, arrays), **params)
    wl.connect(URL)
    np.testing.assert_array_equal(got, wl.run(op, *arrays, **params), strict=True)


def test_a_failed_item_of_a_late_part_has_its_own_number():
    a = shared(np.tile(np.eye(32, dtype="f4"), (4000, 1, 1)))
    a[3777] = 0
    with pytest.raises(wl.LinAlgError) as raised:
        wl.run("inv", a, out=wl.shared_empty(a.shape, a.dtype))
    assert raised.value.items == (3777,)


def test_ordinary_arrays_go_through_one_region_that_is_used_again(bodies):
    x = noise(500, 1000)
    first = wl.run("negative", x)
    del bodies[:]
    second, held = wl.run("square", x), shared_bytes()
    third = wl.run("abs", x)
    for got, want in [(first, -x), (second, x * x), (third, np.abs(x))]:
        same(got, want, 0)
    assert max(bodies) < 1000
    assert 2 * x.nbytes <= shared_bytes() <= held


def test_that_region_goes_when_it_is_idle(monkeypatch):
    monkeypatch.setattr(staging, "MAX_IDLE_SECONDS", 0.2)
    wl.run("sum", noise(500, 1000))
    eventually(nothing_is_shared)


@pytest.mark.parametrize(
    "view",
    [lambda x: x[100:400], lambda x: x[::2], lambda x: x.T, lambda x: x[::-1], lambda x: x.reshape(-1)[1:]],
    ids=["rows", "strided", "transposed", "reversed", "offset"],
)
def test_views_are_read_and_written(view):
    x, out = shared(noise(600, 400)), shared(np.zeros((600, 400)))
    want = np.zeros_like(out)
    view(want)[...] = -view(x)
    wl.run("negative", view(x), out=view(out))
    np.testing.assert_array_equal(out, want)


def test_big_endian_and_unaligned_arrays():
    x = noise(100_000)
    memory = wl.shared_empty(x.nbytes + 1, "u1")
    for view in [memory[1:].view("<f8"), memory[:-1].view(">f8")]:
        view[...] = x
        same(wl.run("negative", view), -x, 0)


def test_an_output_may_be_an_input():
    want = noise(3000, 1024)
    x = shared(want)
    wl.run("flip", x, out=x)
    np.testing.assert_array_equal(x, np.flip(want))


@pytest.mark.parametrize("url", [LOCAL, URL], ids=["unix", "tcp"])
@pytest.mark.parametrize("make", [np.array, shared], ids=["ordinary", "shared"])
def test_out_takes_several_results_and_only_their_exact_types(url, make):
    a = noise(5, 4, 4)
    q, r, narrow = make(np.zeros_like(a)), make(np.zeros_like(a)), make(np.zeros(a.shape, "f4"))
    wl.connect(url)
    for wrong in [(q,), (q, narrow), (q, r[:2])]:
        with pytest.raises(ValueError):
            wl.run("qr", a, out=wrong)
    assert not (q.any() or r.any() or narrow.any())
    assert [id(result) for result in wl.run("qr", a, out=(q, r))] == [id(q), id(r)]
    same(q @ r, a)


def test_a_result_whose_length_depends_on_the_data():
    x = shared(np.round(noise(200_000) * 10))
    same(wl.run("unique_values", x), np.unique(x), 0)


def test_asarray_takes_the_values_of_now_straight_to_the_device(bodies):
    want = noise(1000, 1000)
    x = shared(want)
    with jobs(1):
        lazy = wl.asarray(x)
    assert (lazy._node.host, shared_bytes()) == (None, x.nbytes)
    x[...] = 0
    same(lazy * 2, want * 2, 0)
    same(lazy, want, 0)
    assert max(bodies) < 1000


@pytest.mark.parametrize("rows", [10, 1000, 3000])
def test_lazy_arrays_from_ordinary_ones(rows, bodies):
    x = noise(rows, 1000)
    lazy = wl.asarray(x)
    kept = wl.jit(lambda x: x + 1)(lazy)
    wl.eval(kept)
    same(wl.cumulative_sum(lazy, axis=1), np.cumsum(x, axis=1))
    same(kept, x + 1, 0)
    same(wl.nonzero(lazy[:5] > 3)[1], np.nonzero(x[:5] > 3)[1])
    assert max(bodies) < 100_000


def test_a_region_that_the_service_has_lost_is_shared_again():
    x = shared(noise(10))
    x.base._attachment.close.peek()[1].__self__._socket.shutdown(2)
    eventually(nothing_is_shared)
    same(wl.run("negative", x), -x, 0)
    assert shared_bytes() == x.nbytes


def test_threads_share_an_array_that_counts_once():
    x = shared(noise(16, 100_000))
    out = wl.shared_empty(x.shape)
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda row: wl.run("negative", x[row], out=out[row]), range(16)))
        assert shared_bytes() == 2 * x.nbytes
        squares = list(threads.map(lambda row: wl.run("square", row), np.array(x)))
    same(out, -x, 0)
    same(np.stack(squares), x * x, 0)


INHERITED = []


def in_child(scale):
    ordinary = np.full(200_000, float(scale))
    return all(np.array_equal(wl.run("add", ordinary, INHERITED[0]), ordinary + INHERITED[0]) for _ in range(10))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_children_use_their_parents_arrays_but_not_its_staging():
    INHERITED.append(shared(noise(200_000)))
    assert in_child(0)
    with multiprocessing.get_context("fork").Pool(3) as children:
        assert all(children.map(in_child, [1, 2, 3]))
    assert in_child(4)
    INHERITED.clear()


def child_environment():
    return os.environ | {"PYTHONPATH": os.path.dirname(wl.__path__[0]), "WARPLINE_URL": LOCAL}


def test_a_handler_that_runs_at_exit_can_use_shared_memory():
    program = """
import atexit, numpy as np, warpline as wl
atexit.register(lambda: print(wl.run("sum", shared), wl.run("sum", ordinary)))
shared, ordinary = wl.shared_empty(10), np.ones(200_000)
shared[...] = 1
wl.run("sum", ordinary)
"""
    ended = subprocess.run([sys.executable, "-c", program], env=child_environment(), capture_output=True, text=True)
    assert ended.stdout == "10.0 200000.0\n", ended.stderr


def test_a_killed_client_leaves_nothing():
    program = "import warpline as wl\nx = wl.shared_empty((64, 500, 500))\nprint()\nwhile True: wl.run('sin', x)"
    with subprocess.Popen([sys.executable, "-uc", program], env=child_environment(), stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        eventually(lambda: metric("warpline_jobs_in_flight") > 0)
        assert shared_bytes() >= 64 * 500 * 500 * 8
        process.kill()
    eventually(lambda: nothing_is_shared() and metric("warpline_jobs_in_flight") == 0)


def test_mistakes_say_what_is_wrong():
    with pytest.raises(ValueError, match="negative"):
        wl.shared_empty((3, -1))
    with pytest.raises(TypeError):
        wl.shared_empty(3, object)
    with pytest.raises(TypeError, match="out must be"):
        wl.run("abs", [1.0], out=[0.0])
    wl.connect(URL)
    with pytest.raises(ValueError, match="only over a Unix socket"):
        wl.shared_empty(3)
    wl.connect("unix:/no/such/socket")
    with pytest.raises(wl.UnreachableError, match="/no/such/socket"):
        wl.shared_empty(3)
