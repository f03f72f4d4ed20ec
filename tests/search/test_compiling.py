"""Structs, callbacks, and the cache of compiled code."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from numba import types

from neuhh.search.callbacks import bind, evaluate
from neuhh.search.compiling import kernel
from neuhh.search.lanes import least, load
from neuhh.search.structs import Struct


class Inner(Struct):
    grid: np.ndarray
    flag: bool = False


class Outer(Struct):
    inner: Inner
    count: int = 3
    share: float = 0.5


@kernel
def bump(outer, row):
    if row < 0:
        raise ValueError("negative row")
    outer.count += 1
    outer.inner.flag = True
    outer.inner.grid[row, 1] += 10
    return outer.share * outer.inner.grid[row, 1]


@kernel
def call(callback, row):
    return evaluate(callback, row)


@kernel
def least_from(array, start):
    return least(load(array, start))


def outer(dtype=np.int32):
    return Outer(inner=Inner(grid=np.arange(6, dtype=dtype).reshape(2, 3)))


@pytest.mark.parametrize("dtype", [np.int32, np.float64])
def test_python_and_a_callback_share_a_struct(dtype):
    state = outer(dtype)
    state.share = 2.0
    assert call(bind(bump, state, types.float64, 1), 1) == 28
    assert (state.count, state.inner.flag, state.inner.grid[1, 1]) == (4, True, 14)
    assert len(call.signatures) == 1


def test_a_fixed_struct_is_read_on_both_sides_and_written_on_neither():
    class Limits(Struct, fixed=True):
        most: int

    def spoil(limits):
        limits.most = 4

    limits = Limits(most=3)
    assert numba.njit(lambda each: each.most)(limits) == limits.most == 3
    with pytest.raises(AttributeError, match="fixed"):
        spoil(limits)
    with pytest.raises(Exception, match="fixed"):
        numba.njit(spoil)(limits)


def test_an_exception_crosses_a_callback():
    with pytest.raises(ValueError, match="negative row"):
        call(bind(bump, outer(), types.float64, 1), -1)


def test_misuse_is_refused_before_it_can_corrupt_memory():
    with pytest.raises(TypeError, match="must return"):
        bind(bump, outer(), types.none, 1)
    with pytest.raises(TypeError, match="contiguous"):
        Inner(grid=np.zeros((4, 4))[:, ::2])
    with pytest.raises(AttributeError):
        outer().inner.grid = np.zeros(1)


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="needs NUMBA_BOUNDSCHECK=1")
def test_canary_bounds_are_really_checked():
    with pytest.raises(IndexError):
        call(bind(bump, outer(), types.float64, 1), 2)
    with pytest.raises(IndexError):
        least_from(np.zeros(12, np.int32), 5)


CALLER = """
from callee import part
from neuhh.search.compiling import kernel

@kernel
def whole(x):
    return part(x) + 1
"""
CALLEE = """
from neuhh.search.compiling import kernel
from limits import FACTOR

@kernel
def part(x):
    return x * FACTOR
"""
PROGRAM = "from caller import whole; print(whole({}), sum(whole.stats.cache_hits.values()))"


def launch(folder, argument, cache="cache"):
    environment = os.environ | {"NEUHH_CACHE": str(folder / cache)}
    command = [sys.executable, "-B", "-c", PROGRAM.format(argument)]
    return subprocess.Popen(command, cwd=folder, env=environment, text=True, stdout=subprocess.PIPE)


def output(process):
    return process.communicate()[0].strip()


@pytest.fixture
def project(tmp_path):
    for name, text in {"caller": CALLER, "callee": CALLEE, "limits": "FACTOR = 2"}.items():
        (tmp_path / f"{name}.py").write_text(text)
    return tmp_path


def test_the_cache_survives_two_first_runs_an_edit_elsewhere_and_damage(project):
    together = [launch(project, 5), launch(project, 0.5)]
    assert [output(process) for process in together] == ["11 0", "2.0 0"]
    assert [output(launch(project, x)) for x in (5, 0.5)] == ["11 1", "2.0 1"]
    (project / "limits.py").write_text("FACTOR = 3")
    assert output(launch(project, 5)) == "16 0"
    for file in project.rglob("*.nbc"):
        file.write_bytes(file.read_bytes()[:100])
    assert output(launch(project, 5)) == "16 0"
    # Nothing is written beside the sources, so a read-only install works.
    assert {path.name for path in project.iterdir() if path.is_dir()} == {"cache"}


def test_a_cache_that_cannot_be_written_only_costs_time(project):
    assert output(launch(project, 5, cache="limits.py/cache")) == "11 0"
