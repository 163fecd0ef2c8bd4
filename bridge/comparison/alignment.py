"""Which of our passes stands beside which of TVM's."""

from collections.abc import Iterator, Sequence


def _key(name: str) -> str:
    """The same for `SplitHostDevice` and `tir-split-host-device`."""
    return name.removeprefix("tir-").replace("-", "").lower()


def align(theirs: Sequence[str], ours: Sequence[str]) -> Iterator[tuple[int | None, int | None]]:
    """Positions in both lists, in order, with as many counterparts paired as the order allows."""
    left, right = [*map(_key, theirs)], [*map(_key, ours)]
    # `difflib` prefers the longest run to the most pairs.
    pairs = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]
    for i in reversed(range(len(left))):
        for j in reversed(range(len(right))):
            apart = max(pairs[i + 1][j], pairs[i][j + 1])
            pairs[i][j] = pairs[i + 1][j + 1] + 1 if left[i] == right[j] else apart
    i = j = 0
    while i < len(left) or j < len(right):
        if i < len(left) and j < len(right) and left[i] == right[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif j < len(right) and pairs[i][j + 1] == pairs[i][j]:
            yield None, j
            j += 1
        else:
            yield i, None
            i += 1
