"""How the package behaves in a process that it does not own."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import vkann
from vkann import _progress

ENDLESS = "vkann.MLPClassifier((256,), max_iter=10**6, n_iter_no_change=10**6, device=device).fit(x, y)"
DATA = "x, y = np.random.rand(20_000, 32), np.random.randint(5, size=20_000)"
MEGABYTES = "lambda field: int(open('/proc/self/status').read().split(field + ':')[1].split()[0]) // 1000"


def test_ctrl_c_ends_a_call_and_the_work_behind_it(script, device):
    assert script(f"""
        device = {device!r}; {DATA}
        def interrupt():
            while not vkann._library._running:
                time.sleep(0.3)
            os.kill(os.getpid(), signal.SIGINT)
        threading.Thread(target=interrupt).start()
        try:
            {ENDLESS}
        except KeyboardInterrupt:
            print("interrupted")
        while vkann._library._running:
            time.sleep(0.01)
        print(vkann.KMeans(2, device=device).fit(x[:99]).labels_.max())
    """) == ["interrupted", "1"]


def test_a_call_releases_the_gil_and_python_exits_while_it_runs(script, device):
    assert script(f"""
        device = {device!r}; {DATA}
        vkann._library.WAIT_MILLISECONDS = 10**6  # so that this thread cannot wake between two waits
        threading.Thread(target=lambda: {ENDLESS}, daemon=True).start()
        time.sleep(1)
        print(len(vkann._library._running))
    """) == ["1"]


def test_a_forked_child_never_hangs(script, device):
    assert script(f"""
        import multiprocessing
        x = np.random.rand(500, 3)
        with multiprocessing.get_context("fork").Pool(1) as pool:  # before the first use, a child is free to use it
            model = pool.apply(vkann.KMeans(2, device={device!r}).fit, [x])
        print(model.predict(x).max())
        with multiprocessing.get_context("fork").Pool(1) as pool:
            try:
                pool.apply(model.predict, [x])
            except RuntimeError as error:
                print("spawn" in str(error))
        sys.stdout.flush()
        if os.fork() == 0:
            del model
            sys.exit(7)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """) == ["1", "True", "7"]


def test_importing_loads_no_library_and_using_it_leaves_the_signals_alone(script):
    assert script("""
        loaded = lambda: [name in open("/proc/self/maps").read() for name in ("libvkann", "libgdal")]
        print(*loaded())
        signal.signal(signal.SIGTERM, lambda *_: print("handled"))
        vkann.SelfOrganizingMap(missing="mean").fit(np.random.rand(50, 2)).report(np.random.rand(50, 2))
        print(*loaded())
        signal.raise_signal(signal.SIGTERM)
        reader, writer = os.pipe()
        os.close(reader)
        try:
            os.write(writer, b"x")
        except BrokenPipeError:
            print("broken")
    """) == ["False", "False", "True", "False", "handled", "broken"]


def test_threads_share_a_model(device):
    x = np.random.default_rng(0).normal(size=(2000, 6))
    model = vkann.KNeighborsRegressor(1, device=device).fit(x, np.arange(2000))
    with ThreadPoolExecutor(8) as pool:
        parts = pool.map(model.predict, np.array_split(x, [1, 2, 3, *range(10, 1000, 10)]))
    assert np.array_equal(np.concatenate(list(parts)), np.arange(2000))


def test_rows_are_not_copied_and_memory_goes_with_its_model(script):
    fitting, holding, left = map(
        int,
        script(f"""
        megabytes = {MEGABYTES}
        x = np.random.default_rng(0).random((2_000_000, 32), "f")
        x.flags.writeable = False
        vkann.KMeans(2, device="cpu").fit(x[:999])
        before = megabytes("VmRSS")
        vkann.KMeans(16, max_iter=3, device="cpu").fit(x)
        print(megabytes("VmHWM") - before)
        search = vkann.NearestNeighbors(device="cpu").fit(x)
        search.kneighbors(x[:500])
        print(megabytes("VmRSS") - before)
        del search
        print(megabytes("VmRSS") - before)
    """),
    )
    assert fitting < 128 and holding > 250 and left < 40


def test_the_rows_may_change_after_a_fit_and_a_result_after_a_call():
    x = np.random.default_rng(0).random((100, 4), "f")
    queries, model = x.copy(), vkann.KNeighborsRegressor(1).fit(x, np.arange(100))
    x[:] = 0
    model.predict(queries)[:] = 0
    assert np.array_equal(model.predict(queries), np.arange(100))


@pytest.mark.filterwarnings("ignore")
def test_a_long_fit_shows_its_progress_in_a_notebook(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(vkann._library, "WAIT_MILLISECONDS", 1)
    x = np.random.default_rng(0).random((3000, 8))
    net = vkann.MLPRegressor(max_iter=100, n_iter_no_change=100)
    net.fit(x, x[:, 0])
    assert capsys.readouterr() == ("", "")
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    net.fit(x, x[:, 0])
    shown = capsys.readouterr().err
    shares = [int(share) for share in re.findall(r"\rMLPRegressor: (\d+)%", shown)]
    assert shares == sorted(shares) and len(set(shares)) > 2 and shown.endswith(" \r")


def test_the_wheel_is_small_and_its_tag_is_true(request):
    if not request.config.getoption("--wheels"):
        pytest.skip("it needs --wheels")
    for wheel in Path(request.config.getoption("--wheels")).iterdir():
        assert wheel.stat().st_size < 35e6 and re.search(r"-py3-none-(manylinux_2_17|win)_", wheel.name)
    for binary in Path(vkann.__file__).with_name("libvkann.so"), Path(sys.prefix, "bin", "vkann"):
        headers = subprocess.run(["objdump", "-p", binary], capture_output=True, text=True, check=True).stdout
        assert binary.is_relative_to(sys.prefix) and max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers))) <= 17
        assert set(re.findall(r"NEEDED +lib(\w+)", headers)) <= {"c", "dl", "pthread", "resolv"}
