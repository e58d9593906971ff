"""Hits against tokens, as SVG."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import cycle
from math import floor, log2

_COLOURS = ("#17706b", "#c2570c", "#4a5fc1", "#a1309a", "#6b7280", "#8a7a00", "#b3261e")
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 500, 36, 296
_UNIT = 125


def plot_hits(series: Mapping[str, Sequence[tuple[int, float]]], title: str) -> str:
    """Each series is (mean tokens, share of questions). Tokens are on a log scale."""
    logs = [log2(max(tokens, 1) / _UNIT) for points in series.values() for tokens, _ in points]
    low, high = floor(min(logs)), floor(max(logs)) + 1

    def place(tokens: float, share: float) -> tuple[float, float]:
        across = (log2(max(tokens, 1) / _UNIT) - low) / (high - low)
        return round(_LEFT + across * (_RIGHT - _LEFT), 1), round(
            _BOTTOM - share * (_BOTTOM - _TOP), 1
        )

    parts = [
        _text(_LEFT, 20, title, "start"),
        _text((_LEFT + _RIGHT) / 2, _BOTTOM + 36, "mean tokens shown"),
    ]
    for percent in range(0, 101, 20):
        y = place(1, percent / 100)[1]
        parts += [
            f'<path d="M{_LEFT} {y}H{_RIGHT}" stroke="#ddd"/>',
            _text(_LEFT - 8, y + 4, f"{percent}%", "end"),
        ]
    for tokens in (_UNIT * 2.0**power for power in range(low, high + 1, 1 + (high - low) // 8)):
        parts.append(_text(place(tokens, 0)[0], _BOTTOM + 18, f"{tokens:,.0f}"))
    for row, (colour, (name, points)) in enumerate(zip(cycle(_COLOURS), series.items())):
        parts += _line([place(*point) for point in sorted(points)], colour)
        parts.append(_text(_RIGHT + 14, _TOP + 18 * row + 4, name, "start", colour))
    frame = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 660 344" '
        'font-family="sans-serif" font-size="12">'
    )
    return "\n".join([frame, '<rect width="660" height="344" fill="#fff"/>', *parts, "</svg>\n"])


def _line(points: Sequence[tuple[float, float]], colour: str) -> Iterator[str]:
    path = " ".join(f"{x},{y}" for x, y in points)
    yield f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>'
    yield from (f'<circle cx="{x}" cy="{y}" r="3.5" fill="{colour}"/>' for x, y in points)


def _text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#333") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'
