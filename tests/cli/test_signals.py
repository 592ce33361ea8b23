import os
import signal
import subprocess
import sys
from urllib.request import urlopen

import pytest

from guidenb.datasets import make_auction_pages, write_pages

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and named pipes")
SIGNALS = pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])


def start(folder, *arguments):
    write_pages(make_auction_pages("gavelpost", n_details=3), folder / "pages")
    (folder / "tmp").mkdir()
    return subprocess.Popen(
        [sys.executable, "-m", "guidenb", *arguments],
        cwd=folder,
        env={**os.environ, "TMPDIR": str(folder / "tmp")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A test run in the background ignores SIGINT, and the command would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@SIGNALS
def test_a_stopped_command_leaves_no_file(tmp_path, number):
    os.mkfifo(tmp_path / "slow.html")
    # Opening the pipe returns once the command has started to read it.
    with (
        start(tmp_path, "cluster", "pages", "slow.html") as process,
        (tmp_path / "slow.html").open("wb"),
    ):
        assert list((tmp_path / "tmp").iterdir())
        process.send_signal(number)
        assert (process.communicate(), process.returncode) == ((b"", b""), 128 + number)
    assert {path.name for path in tmp_path.iterdir()} == {"pages", "slow.html", "tmp"}
    assert not list((tmp_path / "tmp").iterdir())


@SIGNALS
def test_the_workbench_exits_with_the_usual_status(tmp_path, number):
    with start(tmp_path, "workbench", "pages", "--no-browser") as process:
        with urlopen(process.stdout.readline().decode().strip()) as response:
            assert response.status == 200
        process.send_signal(number)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 128 + number
