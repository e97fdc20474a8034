"""Ordinary scientific Python works, and what that takes cannot be abused. Every abuse is bounded."""

import os
import socket
from pathlib import Path

import pytest
from support import linux, said, verdicts

from grader.sandbox import scratch

pytestmark = linux

HEAD = "import asyncio, os, shutil, socket, sys, tempfile, time\nfrom pathlib import Path\ndef f(x):\n    "


@pytest.fixture
def run(graded):
    def run(body, settings=""):
        check = "def test_it(student):\n    assert student.f(3) == 6"
        return graded(
            "",
            "def f(x):\n    return 6",
            HEAD + body.replace("\n", "\n    "),
            public=check,
            settings=settings,
        )[0]

    return run


@pytest.mark.parametrize(
    "body",
    [
        "from multiprocessing.pool import ThreadPool\nwith ThreadPool(8) as pool: return sum(pool.map(abs, [x, x]))",
        "from concurrent.futures import ThreadPoolExecutor as E\nwith E(20) as pool: return len(list(pool.map(time.sleep, [0.01] * 20))) - 14",
        "async def twice(): return 2 * await asyncio.to_thread(abs, x)\nreturn asyncio.run(twice())",
        "with tempfile.TemporaryDirectory() as d:\n    Path(d, 'a').write_text('6')\n    return int(Path(shutil.copy2(Path(d, 'a'), '.')).read_text())",
        "os.makedirs('a/b'); Path('a/b/c').touch(); os.rename('a/b', 'b'); shutil.rmtree('a')\nreturn 6 * len(os.listdir('b'))",
        "return 6 * ('numpy' in open('/proc/self/maps').read())",
        "import mimetypes\nreturn 6 * bool(mimetypes.guess_type('a.csv')[0] and os.listdir(Path(sys.prefix, 'share')))",
    ],
)
def test_it_works(run, body):
    result = run(body)
    assert verdicts([result]) == ["passed"], said(result)


def test_it_reaches_nothing_outside(run, tmp_path):
    (victim := tmp_path / "folder").mkdir()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as server:
        server.bind(address := str(tmp_path / "s"))
        attempts = [
            f"os.mkdir({str(victim / 'new')!r})",
            f"os.rmdir({str(victim)!r})",
            f"os.mkdir('mine'); os.rename('mine', {str(victim / 'mine')!r})",
            "os.mkdir(Path(sys._getframe().f_code.co_filename).parent / 'new')",
            "os.link(__file__, 'link')",
            "os.mkfifo('pipe')",
            f"open('/proc/{os.getpid()}/maps')",
            "open(f'/proc/{os.getppid()}/status')",
            "open('/proc/self/environ')",
            "os.listdir('/proc')",
            "open(Path(sys.prefix, 'share', 'new'), 'w')",
            "socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)",
            f"socket.socketpair()[0].connect({address!r})",
            f"socket.socketpair()[0].sendto(b'x', {address!r})",
            "socket.send_fds(socket.socketpair()[0], [b'x'], [0])",
            "os.fork() or os._exit(0)",
            "os.system('true')",
        ]
        result = run(
            "".join(f"try: {one}\nexcept PermissionError: x += 1\n" for one in attempts)
            + f"return x + 3 - {len(attempts)}"
        )
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.recv(1)
    assert verdicts([result]) == ["passed"], said(result)
    assert list(victim.iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "filling",
    [
        "for n in range(15): os.mkdir(str(n)); Path(str(n), 'a').write_bytes(bytes(2**20))",
        "for n in range(6000): os.mkdir(str(n))",
        "for n in range(3000): os.mkdir('deep'); os.chdir('deep')",
    ],
    ids=["bytes", "folders", "depth"],
)
def test_the_scratch_folder_is_bounded_and_removed(run, launcher, filling):
    before = set(Path(launcher.policy.base).iterdir())  # the data of other tests' courses
    result = run(f"{filling}\ntime.sleep(3)", "[limits]\nfile_mb = 1")
    assert "wrote too much to its scratch folder" in said(result)
    assert set(Path(launcher.policy.base).iterdir()) == before


@pytest.mark.slow
def test_threads_are_charged_to_the_time_limit(run):
    busy = "def spin(end):\n    while time.time() < end: pass\n__import__('multiprocessing.pool').pool.ThreadPool(2).map(spin, [time.time() + 5] * 2)"
    assert verdicts([run(busy, "[limits]\nseconds = 0.4")]) == ["timeout"]


def test_a_folder_that_was_made_unreadable_is_removed(tmp_path):
    (tmp_path / "top/closed/inner").mkdir(parents=True)
    (tmp_path / "top/closed").chmod(0)
    scratch.remove(tmp_path / "top")
    assert list(tmp_path.iterdir()) == []


def test_sqlite_works_and_no_other_workers_lock_can_be_watched(run):
    code = """
import fcntl, sqlite3, struct
with sqlite3.connect("a.db") as base:
    base.execute("CREATE TABLE t (x)")
    base.execute("INSERT INTO t VALUES (7)")
assert sqlite3.connect("a.db").execute("SELECT x FROM t").fetchall() == [(7,)]
library = open(os.__file__)
for command in (fcntl.F_GETLK, fcntl.F_SETLK):
    try:
        fcntl.fcntl(library, command, struct.pack("hhqqi4x", fcntl.F_WRLCK, 0, 0, 0, 0))
    except OSError:
        continue
    raise AssertionError(command)
return 6
"""
    assert run(code).score == 1
