"""Draws each target of speed as a bar, with a mark where the target lies."""

import math
from xml.sax.saxutils import escape

from tests.bench.targets import Target, times

WIDTH, LEFT, SPAN, TOP, STEP = 820, 280, 440, 76, 28
INK, FAINT, MET, MISSED = "#1f2328", "#d1d9e0", "#2a6fb0", "#c8680c"


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str, opacity: float = 1) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}" opacity="{opacity}"/>'


def draw(targets: list[Target]) -> str:
    rows = [target for target in targets if target.ratios]
    bottom, most = TOP + STEP * len(rows), max(100, *(target.ratios[-1] for target in rows))

    def at(ratio: float) -> float:
        return LEFT + SPAN * math.log(max(ratio, 1), most)

    parts = [
        box(0, 0, WIDTH, bottom + 36, "#fff"),
        text(16, 28, "Times faster than the Python modules (log scale)", style=' font-size="16" font-weight="bold"'),
    ]
    for x, width, colour, opacity, label in (
        (16, 14, MET, 1, "target met"),
        (126, 14, MISSED, 1, "target missed"),
        (256, 14, INK, 0.2, "range from the worst case to the best"),
        (536, 2, INK, 1, "target"),
    ):
        parts += [box(x, 44, width, 14, colour, opacity), text(x + width + 6, 56, label)]
    for tick in (1, 2, 5, 10, 20, 50, 100):
        parts += [box(at(tick), TOP, 1, bottom - TOP, FAINT), text(at(tick), bottom + 18, f"{tick}x", "middle")]
    for number, target in enumerate(rows):
        y, colour = TOP + STEP * number, MET if target.met else MISSED
        worst, best = target.ratios[0], target.ratios[-1]
        parts += [
            text(LEFT - 10, y + 18, target.title, "end"),
            box(LEFT, y + 6, at(best) - LEFT, 16, colour, 0.35),
            box(LEFT, y + 6, at(worst) - LEFT, 16, colour),
            box(at(target.factor) - 1, y + 2, 2, 24, INK),
            text(at(max(best, target.factor)) + 8, y + 18, " to ".join(dict.fromkeys(map(times, (worst, best))))),
        ]
    size = f'width="{WIDTH}" height="{bottom + 36}" viewBox="0 0 {WIDTH} {bottom + 36}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="{INK}">'
    return "\n".join([opening, *parts, "</svg>", ""])
