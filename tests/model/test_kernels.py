"""When the loops are compiled."""

import subprocess
import sys

import numpy as np
import pytest

from burstline.model.kernels import START_UP_STEPS, LoopRunner
from burstline_indexer.core.progress import progress, reporting_to


@pytest.fixture
def compiled(monkeypatch):
    """Runs so many steps, and says whether that took numba."""
    monkeypatch.setattr("burstline.model.kernels._compiled", lambda loop: lambda _: True)
    return lambda loops, steps: loops.run(lambda _: False, steps, np.zeros(1))


def for_a_command():
    loops = LoopRunner()
    loops.expect_one_command()
    return loops


def test_a_program_compiles_once_it_has_done_some_work(compiled):
    loops = LoopRunner()
    assert [compiled(loops, START_UP_STEPS / 4) for _ in range(3)] == [False, True, True]


def test_a_command_does_not_compile_for_work_that_is_nearly_done(compiled):
    loops = for_a_command()
    with reporting_to(loops.follow), progress("Testing", 10) as advance:
        for _ in range(10):
            assert not compiled(loops, START_UP_STEPS / 8)
            advance(1)


def test_a_command_compiles_early_in_a_long_task(compiled):
    loops, choices = for_a_command(), []
    with reporting_to(loops.follow), progress("Testing", 100) as advance:
        for _ in range(5):
            choices.append(compiled(loops, START_UP_STEPS / 8))
            advance(1)
    assert choices == [False] * 3 + [True] * 2


def test_one_long_loop_is_compiled_at_once(compiled):
    assert compiled(for_a_command(), 2 * START_UP_STEPS)


def test_a_command_on_a_month_of_logs_never_loads_numba(tmp_path):
    script = "import sys, atexit; atexit.register(lambda: print('numba' in sys.modules));"
    script += "from burstline.cli import main; main()"
    command = [sys.executable, "-c", script, "demo", "--logs", "--data-dir", "data"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "False"
