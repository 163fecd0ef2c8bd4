"""The programs that tests run: LLVM's, MLIR's, and our own command."""

import io
import os
import shutil
import subprocess
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import llvm
import mlir


def find_tool(name):
    """A program from the LLVM and MLIR wheels, such as FileCheck or mlir-opt."""
    folders = os.pathsep.join(str(Path(root, "bin")) for root in (*mlir.__path__, *llvm.__path__))
    return shutil.which(name, path=folders) or shutil.which(name)


def stock_mlir_opt():
    """An mlir-opt that has never seen our dialect: $MLIR_OPT, Debian's, or the wheel's."""
    return os.environ.get("MLIR_OPT") or shutil.which("mlir-opt-22") or find_tool("mlir-opt")


def run_stock_mlir_opt(text, *flags):
    done = subprocess.run([stock_mlir_opt(), *flags], input=text, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@dataclass(frozen=True)
class Outcome:
    status: int
    output: bytes
    stderr: str

    @property
    def stdout(self):
        return self.output.decode()


def run_tirbridge(*arguments, stdin=b"", merge=False):
    """Run the command in this process, which saves loading TVM. `merge` is the shell's 2>&1."""
    from tirbridge.cli import main

    def stream(data=b""):
        return io.TextIOWrapper(io.BytesIO(data), "utf-8", write_through=True)

    source, out, err = (
        stream(stdin.encode() if isinstance(stdin, str) else stdin),
        stream(),
        stream(),
    )
    with (
        mock.patch("sys.stdin", source),
        redirect_stdout(out),
        redirect_stderr(out if merge else err),
    ):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
    outcome = Outcome(status, out.buffer.getvalue(), err.buffer.getvalue().decode())
    # A test that expects an error must not be satisfied by a fault.
    messages = outcome.stdout if merge else outcome.stderr
    assert "internal error" not in messages, messages
    return outcome
