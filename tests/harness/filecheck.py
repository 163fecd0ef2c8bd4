"""Runs the `// RUN:` lines of a file, as lit does.

A line is a pipeline of commands joined by `|`. A command may start with `not` and may hold
`2>&1`. `%s` is the file, `%S` its folder, and `%t` a path for scratch files.
"""

import itertools
import re
import shlex
import subprocess
import tempfile

import pytest

from .tools import Outcome, find_tool, run_tirbridge


def _run_command(words, stdin):
    merge = "2>&1" in words
    program, *arguments = (word for word in words if word != "2>&1")
    if program == "tirbridge":
        return run_tirbridge(*arguments, stdin=stdin, merge=merge)
    done = subprocess.run(
        [find_tool(program) or program, *arguments],
        input=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if merge else subprocess.PIPE,
    )
    return Outcome(done.returncode, done.stdout, (done.stderr or b"").decode())


def run_line(line, substitutions):
    words = [
        re.sub("%[sSt]", lambda match: substitutions[match[0]], word) for word in shlex.split(line)
    ]
    piped = b""
    for is_pipe, group in itertools.groupby(words, lambda word: word == "|"):
        if is_pipe:
            continue
        command = list(group)
        must_fail = command[0] == "not"
        outcome = _run_command(command[must_fail:], piped)
        if (outcome.status != 0) != must_fail:
            report = outcome.stderr or outcome.output.decode(errors="replace")
            pytest.fail(
                f"RUN: {line}\n`{shlex.join(command)}` exited with {outcome.status}\n{report}",
                pytrace=False,
            )
        piped = outcome.output


class RunLines(pytest.Item):
    def runtest(self):
        text = re.sub(r"\\\n\s*// RUN:", "", self.path.read_text("utf-8"))
        lines = re.findall(r"^\s*// RUN:(.*)", text, re.M)
        assert lines, "the file has no `// RUN:` line"
        with tempfile.TemporaryDirectory() as scratch:
            paths = {"%s": str(self.path), "%S": str(self.path.parent), "%t": f"{scratch}/t"}
            for line in lines:
                run_line(line.strip(), paths)

    def repr_failure(self, excinfo):
        if excinfo.errisinstance(pytest.fail.Exception):
            return str(excinfo.value)
        return excinfo.getrepr(style="short")

    def reportinfo(self):
        return self.path, 0, self.path.name


class FileCheckFile(pytest.File):
    def collect(self):
        yield RunLines.from_parent(self, name="run")
