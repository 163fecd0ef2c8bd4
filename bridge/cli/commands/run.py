"""Compile a kernel, run it, check it against TVM, and print its time.

Arguments that no --input or --set gives are made up.
"""

import argparse
import io
import sys
import time
import zipfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from mlir import ir

from ... import api, sources
from ...dialect.native import Op
from ...files import write_atomically
from ...passes.core import query
from ...passes.core.target import bind_target, target_of
from ...passes.errors import Error
from ...targets import resolve_target
from ..inputs import add_input_arguments, read_input
from ..options import add_compile_arguments, compile_options
from ..running.arguments import DEFAULT_SIZE, Argument, make_arguments
from ..running.isolation import Crash, Failure, isolated
from ..running.trials import RETURNED, Trial, difference, run_trial


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not `{text}`")
    return name.strip(), value.strip()


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, not `{text}`")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add = parser.add_argument
    add("--function", metavar="NAME", help="what to call (default: the only function, or main)")
    add(
        "--input",
        dest="arrays",
        action="append",
        default=[],
        metavar="NAME=FILE.npy|FILE.npz",
        help="the contents of a buffer, or of each buffer that an archive names",
    )
    add(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=f"a symbolic size (default: {DEFAULT_SIZE}) or a scalar parameter (default: 1)",
    )
    add("--seed", type=_count, default=0, help="for the made-up arrays (default: 0)")
    add("-o", "--output", metavar="FILE.npz", help="save every array after the call")
    add("--repeat", type=_count, metavar="N", help="timed calls (default: as many as fit in 0.2 s)")
    add("--no-check", dest="check", action="store_false", help="do not compare with TVM")
    add("--rtol", type=float, help="relative tolerance for floats (default: by dtype)")
    add("--atol", type=float, help="absolute tolerance (default: rtol times the median magnitude)")
    add_compile_arguments(parser)


def _load_arrays(specifications: Sequence[str]) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for specification in specifications:
        name, equals, path = specification.partition("=")
        if not equals or Path(specification).exists():
            name, path = "", specification
        try:
            loaded = np.load(io.BytesIO(Path(path).read_bytes()), allow_pickle=False)
            contents = {name: loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
        except (ValueError, EOFError, zipfile.BadZipFile):
            raise Error(f"{path}: error: not a .npy or .npz file of numbers") from None
        if isinstance(loaded, np.ndarray) != bool(name):
            raise Error(f"{path}: error: write --input NAME=FILE.npy, or --input FILE.npz")
        arrays.update(contents)
    return arrays


def _save_arrays(path: str, arrays: dict[str, Any]) -> None:
    # `np.savez` takes the names as keywords, so a buffer named `file` would break it.
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    write_atomically(path, stream.getvalue())


def _choose_function(module: ir.Module, wanted: str | None) -> tuple[str, Op]:
    functions = query.functions(module.operation)
    exported = {name: op for op in functions if (name := query.exported_name(op))}
    if not functions:
        raise Error("error: there is no `tir.func` to run; use the `tir` or `lowered` level")
    if not exported:
        raise Error("error: every function is private, so none can be called")
    name = wanted or (next(iter(exported)) if len(exported) == 1 else "main")
    if name not in exported:
        raise Error(f"error: there is no `{name}`; choose with --function: {', '.join(exported)}")
    return name, exported[name]


def _describe(argument: Argument) -> str:
    value = argument.value
    if isinstance(value, np.ndarray):
        return f"  {argument.name}: {value.dtype.name}{list(value.shape)}, {argument.origin}"
    return f"  {argument.name} = {value}"


def _best_time(trial: Trial) -> str:
    best, count = min(trial.seconds), len(trial.seconds)
    return f"{best * 1e3:.4g} ms, best of {count} call{'s' * (count != 1)}"


class _Run:
    """One function with its arguments, to be called after either compiler has built it."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._program = read_input(options).load()
        module = sources.load(self._program)
        bind_target(module.operation, resolve_target(options.target))
        self.name, function = _choose_function(module, options.function)
        arrays = _load_arrays(options.arrays)
        self.arguments = make_arguments(function, arrays, dict(options.set), options.seed)
        target = target_of(function)
        self._is_emulated = options.emulate and not target.is_cpu
        self._device = None if target.is_cpu or options.emulate else target.kind

    def _trial(self, executable: Any) -> Trial:
        return run_trial(executable[self.name], self.arguments, self._device, self._options.repeat)

    def ours(self) -> tuple[Trial, float]:
        """The trial, and the seconds that compiling took."""
        start = time.perf_counter()
        executable = api.compile(self._program, **compile_options(self._options))
        seconds = time.perf_counter() - start
        if self._device:
            import tvm

            if not tvm.device(self._device).exist:
                raise Error(f"error: there is no {self._device} device; --emulate runs without one")
        return self._trial(executable), seconds

    def theirs(self) -> Trial:
        if find_spec("tvm") is None:
            raise Error("TVM is not installed")
        if self._is_emulated:
            raise Error("TVM cannot run a GPU kernel on the CPU")
        import tvm

        from ... import to_tir

        program = to_tir(self._program) if isinstance(self._program, ir.Module) else self._program
        if isinstance(program, tvm.tirx.PrimFunc):
            program = program.with_attr("global_symbol", self.name)
        return self._trial(tvm.compile(program, target=self._options.target))


def _check(job: _Run, ours: Trial, options: argparse.Namespace) -> None:
    try:
        theirs = isolated(job.theirs)
    except (Error, Failure) as error:
        blame = "TVM failed: " if isinstance(error, Failure) else ""
        reason = str(error).strip().partition("\n")[0]
        print(f"note: not checked against TVM: {blame}{reason}", file=sys.stderr)
        return
    if theirs.seconds:
        print(f"TVM:      {_best_time(theirs)}")
    problems = [
        f"error: `{name}` differs from TVM's in {found}"
        for name, result in ours.results.items()
        if name in theirs.results
        and (found := difference(result, theirs.results[name], options.rtol, options.atol))
    ]
    if problems:
        raise Error("\n".join(problems))
    print("check:    matches TVM")


def run(arguments: argparse.Namespace) -> int:
    job = _Run(arguments)
    print(job.name, *map(_describe, job.arguments), sep="\n")
    try:
        ours, compile_seconds = isolated(job.ours)
    except Crash as crash:
        raise Error(
            f"error: `{job.name}` crashed: {crash}\n"
            "note: it may need other arguments than these; give them with --input and --set"
        ) from None
    except Failure as failure:
        raise Error(f"error: `{job.name}` raised {failure}") from None
    if RETURNED in ours.results:
        print(f"returned: {ours.results[RETURNED]}")
    print(f"compile:  {compile_seconds:.2f} s")
    if ours.seconds:
        print(f"time:     {_best_time(ours)}")
    if arguments.output:
        _save_arrays(arguments.output, ours.results)
    if arguments.check:
        _check(job, ours, arguments)
    return 0
