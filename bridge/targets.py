"""What users pass as `target`, as the plain `Target` that the IR carries."""

import json
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

from .binary.cuda import local_arch
from .passes.core.target import DEFAULT_TARGET, Target
from .passes.errors import Error


def target_fields(target: Any) -> dict[str, Any]:
    """The fields of a `tvm.target.Target`."""
    # TVM caches a target's text, and keeps it in a copy that gains or loses a host.
    fields = {key: value for key, value in json.loads(str(target)).items() if key != "host"}
    return fields if target.host is None else {**fields, "host": target_fields(target.host)}


def _without_tvm(target: Any) -> Target:
    if isinstance(target, str):
        target = json.loads(target) if target.lstrip().startswith("{") else {"kind": target}
    if not isinstance(target, Mapping) or "kind" not in target:
        raise ValueError("expected a kind, or a mapping with the key `kind`")
    return Target({**DEFAULT_TARGET.fields, **target} if target["kind"] == "llvm" else dict(target))


def _with_arch(target: Any) -> Any:
    """Without a GPU, TVM would warn and name an architecture that CUDA has dropped."""
    if isinstance(target, str) and (target == "cuda" or target.lstrip().startswith("{")):
        target = {"kind": target} if target == "cuda" else json.loads(target)
    if isinstance(target, Mapping) and target.get("kind") == "cuda" and "arch" not in target:
        return {**target, "arch": local_arch()}
    return target


def resolve_target(target: Any) -> Target:
    """Take whatever `tvm.target.Target` takes. A plain CPU target does not load TVM."""
    if isinstance(target, Target):
        return target
    try:
        if target == "llvm" or find_spec("tvm") is None:
            resolved = _without_tvm(_with_arch(target))
        else:
            import tvm

            resolved = Target(target_fields(tvm.target.Target(_with_arch(target))))
    except (ValueError, TypeError, RuntimeError) as error:
        raise Error(f"error: bad target `{target}`: {error}") from None
    return resolved
