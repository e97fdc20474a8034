"""Every command of the tutorial prints what the page says."""

import contextlib
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from serving import free_port
from support import GRADER, ROOT, grader, linux, write

STEP = re.compile(r"(?s)Save this as\n`([^`]+)`:\n\n```\w+\n(.*?)```|```console\n(.*?)```")
CHANGING = re.compile(r"in [\d.]+ s|/u/[\w-]+/|Receipt 1-\w+|received .*")


def printed(words, stack):
    if words[0] == "cat":
        return Path(words[1]).read_text("utf-8-sig")
    if words[1] != "serve":
        return grader(*words[1:]).output
    server = stack.enter_context(
        subprocess.Popen([*GRADER, *words[1:]], stdout=subprocess.PIPE, text=True)
    )
    stack.callback(server.terminate)
    return "".join(server.stdout.readline() for _ in range(3))


def replayed(monkeypatch):
    """Each command, with what the page says and with what it prints."""
    port, link = str(free_port()), ""
    with contextlib.ExitStack() as stack:
        for name, content, session in STEP.findall((ROOT / "docs/tutorial.md").read_text("utf-8")):
            write(Path.cwd(), {name: content} if name else {})
            for command, said in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", session):
                words = shlex.split(command.replace("8000", port).replace("LINK", link))
                if words[0] == "cd":
                    monkeypatch.chdir(words[1])
                    continue
                output = printed(words + ["--port", port] * (words[1] == "serve"), stack)
                link = next(iter(re.findall(r"http\S+/u/[\w-]+/", output)), link)
                yield command, said, output.replace(port, "8000")


@linux
@pytest.mark.slow
def test_the_tutorial_is_true(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("grader.cli.console.own_command", lambda: ["grader"])
    steps = list(replayed(monkeypatch))
    assert len(steps) == 12
    for command, said, output in steps:
        assert CHANGING.sub("", output).strip() == CHANGING.sub("", said).strip(), command
