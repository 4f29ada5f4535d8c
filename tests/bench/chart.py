#!/usr/bin/env python3
"""Reads the tables that `run` prints, and writes an SVG chart with a line for each work and a dot for each size."""

import math
import re
import sys
from collections import defaultdict
from html import escape

ROW = re.compile(
    r"\| (?P<work>[^|]+), [^|,]+ \|[^|]+\| (?P<peer>[^|]+) \|[^|]+\| (?P<speed>[\d.]+)x \| (?P<target>[\d.]*)"
)
TICKS = (0.5, 1, 2, 4, 8)
LEFT, WIDTH, TOP, LINE = 370, 830, 44, 19


def position(speed: float) -> int:
    return round(LEFT + 40 + 88 * math.log2(speed / TICKS[0]))


def draw_line(y: int, label: str, speeds: list[float], target: str) -> str:
    marks = [
        f'<text x="{LEFT - 8}" y="{y + 4}" text-anchor="end">{escape(label)}</text>',
        f'<path d="M{position(min(speeds))} {y}H{position(max(speeds))}" stroke="#a8c4e0" stroke-width="3"/>',
        *(f'<circle cx="{position(speed)}" cy="{y}" r="3.5" fill="#1f5fa0"/>' for speed in speeds),
    ]
    if target:
        marks.append(f'<path d="M{position(float(target))} {y - 7}v14" stroke="#c8501e" stroke-width="2"/>')
    return "".join(marks)


def main() -> None:
    speeds: dict[str, list[float]] = defaultdict(list)
    targets: dict[str, str] = {}
    for row in ROW.finditer(sys.stdin.read()):
        label = f"{row['work']} / {row['peer']}"
        speeds[label].append(float(row["speed"]))
        targets.setdefault(label, row["target"])

    bottom = TOP + LINE * len(speeds)
    print(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 24}" font-family="sans-serif"')
    print(' font-size="12"><rect width="100%" height="100%" fill="white"/>')
    print('<text x="12" y="20" font-size="14">Speed beside the peer: a dot for each size, a bar at the target</text>')
    for tick in TICKS:
        print(f'<path d="M{position(tick)} {TOP - 10}V{bottom}" stroke="{"#555" if tick == 1 else "#ddd"}"/>')
        print(f'<text x="{position(tick)}" y="{bottom + 15}" text-anchor="middle">{tick}x</text>')
    for number, (label, values) in enumerate(speeds.items()):
        print(draw_line(TOP + LINE * number, label, values, targets[label]))
    print("</svg>")


if __name__ == "__main__":
    main()
