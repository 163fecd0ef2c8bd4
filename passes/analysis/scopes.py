"""Which GPU threads share the memory of a storage scope."""


def is_shared_by(scope: str, thread_axis: str) -> bool:
    """Whether all indices of the axis see one copy of a buffer that is allocated under it."""
    memory = scope.split(".")[0]
    if memory == "shared":
        return not thread_axis.startswith("blockIdx")
    return memory == "warp" and thread_axis == "threadIdx.x"
