"""Draws the time of a task under each main condition, as one bar for each side."""

from xml.sax.saxutils import escape

from tests.bench.timing import OURS, PYTHON, SET_FACT, Figure, times

WIDTH, LEFT, SPAN, STEP = 760, 190, 480, 26
INK = "#1f2328"
BARS = {
    PYTHON: ("Python module", "#8c959f"),
    OURS: ("ansible-go-aws", "#2a6fb0"),
    SET_FACT: ("set_fact, for comparison", "#d1d9e0"),
}


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw(figures: list[Figure]) -> str:
    longest = max(series.seconds for figure in figures for series in figure.sides.values())
    parts = [text(16, 28, "Time for each task of a playbook (shorter is better)", 'font-size="16" font-weight="bold"')]
    y = 44
    for figure in figures:
        parts.append(text(16, y + 18, f"{figure.condition}: {times(figure.ratio)} as fast", 'font-weight="bold"'))
        y += STEP
        for side, series in figure.sides.items():
            label, colour = BARS[side]
            length = SPAN * series.seconds / longest
            parts.append(text(LEFT - 10, y + 16, label, 'text-anchor="end"'))
            parts.append(box(LEFT, y + 2, length, 20, colour))
            parts.append(text(LEFT + length + 8, y + 16, f"{series.seconds * 1000:,.0f} ms"))
            y += STEP
        y += 12
    size = f'width="{WIDTH}" height="{y}" viewBox="0 0 {WIDTH} {y}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="{INK}">'
    return "\n".join([opening, box(0, 0, WIDTH, y, "#fff"), *parts, "</svg>", ""])
