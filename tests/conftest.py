import json
import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Seeded, and without deadlines: the first example may have to compile a kernel.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

KERNEL_TESTS = (
    "operators",
    "overloading",
    "drafting",
    "regions",
    "mangled",
    "test_loop",
    "canary",
    "test_formulas",
    "test_controller.py",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if any(part in item.nodeid for part in KERNEL_TESTS):
            item.add_marker(pytest.mark.kernels)


@pytest.fixture(scope="session")
def cases():
    """The folder of small awkward instances."""
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def expected(cases):
    """The brute-forced optimum, or the fault, of each file in `cases`."""
    return json.loads((cases / "expected.json").read_text())


@pytest.fixture(scope="session")
def data():
    """The public benchmark files; tests that need them skip where they are absent."""
    folder = Path(os.environ.get("NEUHH_DATA", "/nonexistent")).resolve()
    if not (folder / "qap" / "tai256c.dat").exists():
        pytest.skip("NEUHH_DATA does not name a full copy of the public instances")
    return folder


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


def pytest_sessionstart():
    # A background job ignores Ctrl-C, and so would the commands that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
