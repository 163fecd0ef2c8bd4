"""A reader who types in the examples of one page, in the current folder."""

import io
import os
import re
import runpy
import shlex
import subprocess
import sysconfig
from contextlib import redirect_stdout
from pathlib import Path
from unittest import mock

from harness.tools import Outcome, run_tirbridge


def run_script(path):
    with mock.patch("sys.argv", [str(path)]), redirect_stdout(io.StringIO()) as printed:
        runpy.run_path(str(path), run_name="__main__")
    return printed.getvalue()


class Reader:
    """`tirbridge` and `python` run in this process, which saves loading TVM. bash runs the rest."""

    def __init__(self):
        self._globals = {"__name__": "__main__"}
        self._environment = dict(os.environ)
        self._environment["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]

    def python(self, code):
        # TVMScript reads a function's text from its file.
        path = Path(f"block{len(list(Path().glob('block*.py')))}.py").resolve()
        path.write_text(code, "utf-8")
        exec(compile(code, path, "exec", dont_inherit=True), self._globals)

    def shell(self, line):
        """The outcome of a pipeline's last command, or of the first that fails."""
        line = re.sub(r"\$\((.*?)\)", lambda inner: self.shell(inner[1]).stdout.strip(), line)
        if assignment := re.fullmatch(r"(\w+)=(\S*)", line):
            self._environment[assignment[1]] = assignment[2]
            return Outcome(0, b"", "")
        outcome = Outcome(0, b"", "")
        for command in line.split(" | "):
            outcome = self._run(command.removeprefix("scripts/dev "), outcome.output)
            if outcome.status:
                break
        return outcome

    def _run(self, command, stdin):
        match shlex.split(command):
            case ["tirbridge", *arguments]:
                return run_tirbridge(*arguments, stdin=stdin)
            case ["python", script] if script.startswith("docs/examples/"):
                return Outcome(0, run_script(script).encode(), "")
        done = subprocess.run(
            ["bash", "-c", command], input=stdin, capture_output=True, env=self._environment
        )
        return Outcome(done.returncode, done.stdout, done.stderr.decode())
