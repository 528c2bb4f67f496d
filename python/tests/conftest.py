import io
import subprocess
import sys
import textwrap

import numpy as np
import pandas as pd
import pytest


def pytest_addoption(parser):
    parser.addoption("--wheels", help="the folder of the wheel that is installed")


@pytest.fixture(params=["cpu", "vulkan"])
def device(request):
    return request.param


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    """Runs the command that came in the wheel, and gives what it prints as a frame of text."""

    def run(words):
        done = subprocess.run(["vkann", *words.split()], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return (
            pd.read_csv(io.StringIO(done.stdout), dtype=str) if words.startswith(("classify", "predict")) and done.stdout else done.stdout
        )

    return run


@pytest.fixture
def script():
    """Runs a program in a Python of its own, and gives the words that it prints."""

    def run(text):
        program = "import os, signal, sys, threading, time\nimport numpy as np, vkann\n" + textwrap.dedent(text)
        done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.split()

    return run


@pytest.fixture
def shop():
    """Customers with an identifier, a category, a long tail, a timestamp and some gaps."""
    random = np.random.default_rng(1)
    plan, spend = random.choice(["basic", "plus", "pro"], 300), random.lognormal(3, 1, 300).round(2)
    frame = pd.DataFrame(
        {
            "customer_id": [f"c{row}" for row in range(300)],
            "plan": plan,
            "spend": spend,
            "seen": 1_700_000_000_000_000_000 + random.integers(100_000, size=300),
            "member": random.random(300) < 0.4,
            "left": ((plan == "basic") & (spend < 25)).astype(int),
        }
    )
    frame.loc[[5, 17], "spend"], frame.loc[[9], "plan"] = np.nan, None
    return frame
