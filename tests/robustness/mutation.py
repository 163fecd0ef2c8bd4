"""Damaged MLIR text, and a way to try it where an abort is a finding instead of the end.

A longer run than the tests make:  python tests/robustness/mutation.py SEED COUNT FILE...
"""

import faulthandler
import os
import random
import re
import resource
import signal
import sys
import tempfile
from pathlib import Path

from mlir import ir

import tirbridge
from tirbridge.binary.translation import translate
from tirbridge.passes.core.registry import all_passes

_TOKEN = re.compile(r'"[^"\n]*"|[%@#!]?[\w.]+|\S')
_NUMBERS = [
    "0",
    "1",
    "-1",
    "2",
    "3",
    "65",
    "2147483647",
    "-2147483648",
    "4294967296",
    "9223372036854775807",
]
_TYPES = [
    "i1",
    "i4",
    "i8",
    "ui8",
    "i32",
    "ui32",
    "i64",
    "i128",
    "si32",
    "index",
    "f16",
    "bf16",
    "f32",
    "f64",
    "f128",
    "tf32",
    "f8E4M3FN",
    "none",
    "vector<4xf32>",
    "vector<1xi32>",
    "vector<[4]xf32>",
    "vector<2x2xf32>",
    "!tir.ptr<none>",
]
_STRANGERS = [
    "%stranger = arith.constant 1 : i32",
    "%stranger = memref.alloc() : memref<4xf32>",
    "%stranger = builtin.unrealized_conversion_cast to !tir.buffer<4xf32>",
    "module {}",
    "tir.func @inner() {}",
    "tir.return",
    "tir.break",
    'tir.intrinsic "tvm_storage_sync"() : () -> ()',
]


def _kind(token):
    if re.fullmatch(r"(u?i|b?f)\d+", token):
        return "type"
    if token.startswith("tir."):
        return "op"
    return "number" if token[0].isdigit() else "word" if token[0].isalpha() else token[0]


def mutate(text, choose):
    """Most changes keep the text well formed, so that they get past the parser."""
    lines = text.splitlines()
    line = choose.randrange(1, len(lines) - 1)
    action = choose.randrange(12)
    if action == 0:
        del lines[line]
    elif action == 1:
        lines.insert(choose.randrange(1, len(lines)), lines.pop(line))
    elif action == 2:
        lines.insert(line, choose.choice(_STRANGERS))
    if action < 3:
        return "\n".join(lines)
    tokens = list(_TOKEN.finditer(text))
    old = choose.choice([token for token in tokens if len(token[0]) > 1 or action == 3])
    kind = _kind(old[0])
    alike = [token[0] for token in tokens if _kind(token[0]) == kind]
    new = choose.choice({"number": _NUMBERS, "type": _TYPES}.get(kind, alike))
    if action == 3:
        new = choose.choice(["", choose.choice(tokens)[0]])
    elif kind in ("number", "type") and action < 9:
        return re.sub(rf"(?<![\w.]){re.escape(old[0])}\b|(?<=x){re.escape(old[0])}\b", new, text)
    return text[: old.start()] + new + text[old.end() :]


def lower_fully(text):
    module = tirbridge.apply(text, "")
    ir.Module.parse(str(module), module.context)
    translate(tirbridge.lower(module, to="llvm").operation)


def _attempt(check, case, seconds, count_faults):
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        check(case)
    except tirbridge.Error as error:
        is_fault = "note: to reproduce it" in str(error)
        return str(error) if is_fault and count_faults else None
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return None


def _cap_memory(mebibytes):
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    if hard == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_AS, (mapped + (mebibytes << 20), hard))


def findings(check, cases, seconds=10, count_faults=False, mebibytes=2048):
    """Each case, with the reason, on which `check` dies, hangs or raises other than `Error`.

    A case may take `seconds` of CPU time, and `mebibytes` beyond what this process has mapped.
    """
    all_passes()
    found, start = [], 0
    while start < len(cases):
        with tempfile.TemporaryFile() as journal, tempfile.TemporaryFile() as errors:
            if not (child := os.fork()):
                try:
                    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                    _cap_memory(mebibytes)
                    os.dup2(errors.fileno(), 2)
                    faulthandler.enable(2, all_threads=False)
                    for case in cases[start:]:
                        reason = _attempt(check, case, seconds, count_faults) or ""
                        os.write(journal.fileno(), " ".join(reason.split()).encode() + b"\n")
                finally:
                    os._exit(0)
            status = os.waitpid(child, 0)[1]
            journal.seek(0), errors.seek(0)
            reasons = journal.read().decode().splitlines()
            if start + len(reasons) < len(cases):
                reasons.append(f"died ({status}): {errors.read(1500).decode(errors='replace')}")
        found += [pair for pair in zip(cases[start:], reasons, strict=False) if pair[1]]
        start += len(reasons)
    return found


def mutants(texts, seed, count):
    choose = random.Random(seed)
    return [mutate(choose.choice(texts), choose) for _ in range(count)]


if __name__ == "__main__":
    seed, count, *paths = sys.argv[1:]
    cases = mutants([Path(path).read_text() for path in paths], int(seed), int(count))
    for case, reason in findings(lower_fully, cases):
        print(f"// {reason}\n{case}\n// -----")
