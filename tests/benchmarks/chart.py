"""A dot chart of speed-ups on a logarithmic axis, as SVG."""

from math import ceil, floor, log10

_SERIES = {"tirbridge": "#1f6fb4", "PyTorch": "#d9730d"}
_LEFT, _WIDTH, _TOP, _ROW = 170, 520, 52, 18


def _text(x, y, content, anchor="start", weight="normal"):
    return (
        f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-weight="{weight}">'
        f"{content}</text>"
    )


def _mark(series, x, y):
    colour = _SERIES[series]
    if series == "tirbridge":
        return f'<circle cx="{x:.1f}" cy="{y}" r="4.5" fill="{colour}"/>'
    diamond = f"M{x:.1f} {y - 5}l5 5-5 5-5-5z"
    return f'<path d="{diamond}" fill="none" stroke="{colour}" stroke-width="1.5"/>'


def chart(groups):
    """`groups` maps a heading to rows, each a label and the speed-up over TVM of each series."""
    ratios = [ratio for rows in groups.values() for _, row in rows for ratio in row.values()]
    low, high = min(floor(2 * log10(min(ratios))) / 2, -0.5), ceil(2 * log10(max(ratios))) / 2
    bottom = _TOP + _ROW * sum(len(rows) + 1 for rows in groups.values())

    def place(ratio):
        return _LEFT + _WIDTH * (log10(ratio) - low) / (high - low)

    parts = [_text(8, 20, "Speed relative to TVM on one thread", weight="bold")]
    for number, series in enumerate(_SERIES):
        x = _LEFT + _WIDTH - 170 + 95 * number
        parts += [_mark(series, x, 16), _text(x + 10, 20, series)]
    for tick in (0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000):
        if low <= log10(tick) <= high:
            x, colour = place(tick), "#444" if tick == 1 else "#ddd"
            parts.append(f'<path d="M{x:.1f} {_TOP - 6}V{bottom}" stroke="{colour}"/>')
            parts.append(_text(x, _TOP - 10, f"{tick}x", "middle"))
    y = _TOP - _ROW // 2
    for heading, rows in groups.items():
        y += _ROW
        parts.append(_text(8, y + 4, heading, weight="bold"))
        for label, row in rows:
            y += _ROW
            parts.append(_text(_LEFT - 12, y + 4, label, "end"))
            parts.append(f'<path d="M{_LEFT} {y}h{_WIDTH}" stroke="#f0f0f0"/>')
            parts += [_mark(series, place(ratio), y) for series, ratio in row.items()]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_LEFT + _WIDTH + 24}" '
            f'height="{bottom + 8}" font-family="sans-serif" font-size="12" fill="#222">',
            '<rect width="100%" height="100%" fill="white"/>',
            *parts,
            "</svg>\n",
        ]
    )
