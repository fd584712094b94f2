"""Keeps each benchmark's latest ratios, and draws them.

    python3 -m bench.results docs/performance.svg
"""
import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from scripts.corpus import CACHE

FOLDER = CACHE / "results"
LEFT, WIDTH, ROW = 290, 560, 22


@dataclass(frozen=True)
class Panel:
    title: str
    ticks: list[float]
    measures: dict[str, str]  # labels, by the name that a benchmark records


PANELS = [
    Panel("Times as fast (higher is better)", [1, 3, 10, 30, 100, 300, 1000],
          {"compile": "Compile, beside ocloc", "build": "clBuildProgram, beside Intel's",
           "oclgrind": "Simulator, beside Oclgrind", "check": "Checker, beside Oclgrind's"}),
    Panel("Code as a share of IGC's (lower is better)", [0.125, 0.25, 0.5, 1, 2, 4],
          {"static": "Instructions per lane", "instructions": "Executed instructions",
           "sends": "Executed sends", "cycles": "Modelled cycles"}),
]
STYLE = """text { font: 13px sans-serif; fill: #333 } .title, .mean { font-weight: bold }
line { stroke: #ccc } .one { stroke: #333 } circle { fill: #2b6cb0; opacity: .35 }
.bar { fill: #c05621 } .page { fill: #fff }"""


def record(measure: str, device: str, ratios: list[float]) -> None:
    """Call it only after a run over a benchmark's whole default set."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    (FOLDER / f"{measure}.{device}.json").write_text(json.dumps(ratios))


def draw_panel(panel: Panel, top: int) -> tuple[list[str], int]:
    """Returns the elements, and where they end."""
    low, high = panel.ticks[0], panel.ticks[-1]

    def x(ratio: float) -> int:
        return LEFT + round(WIDTH * math.log(min(max(ratio, low), high) / low, high / low))

    rows = [(f"{label}, {path.stem.partition('.')[2]}", json.loads(path.read_text()))
            for measure, label in panel.measures.items()
            for path in sorted(FOLDER.glob(f"{measure}.*.json"), reverse=True)]
    bottom = top + ROW * (len(rows) + 1)
    parts = [f'<text class="title" x="10" y="{top}">{panel.title}</text>']
    for tick in panel.ticks:
        parts += [f'<line class="{"one" if tick == 1 else ""}" x1="{x(tick)}" x2="{x(tick)}" '
                  f'y1="{top + 8}" y2="{bottom - 8}"/>',
                  f'<text x="{x(tick)}" y="{bottom + 8}" text-anchor="middle">{tick:g}</text>']
    for y, (label, ratios) in zip(range(top + ROW, bottom, ROW), rows):
        mean = geometric_mean(ratios)
        parts += [f'<circle cx="{at}" cy="{y}" r="3"/>' for at in sorted(set(map(x, ratios)))]
        parts += [f'<text x="10" y="{y + 4}">{label}</text>',
                  f'<rect class="bar" x="{x(mean) - 2}" y="{y - 8}" width="4" height="16"/>',
                  f'<text class="mean" x="{LEFT + WIDTH + 15}" y="{y + 4}">{mean:.3g}x</text>']
    return parts, bottom + 2 * ROW


def draw() -> str:
    parts, top = [], ROW
    for panel in PANELS:
        drawn, top = draw_panel(panel, top)
        parts += drawn
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LEFT + WIDTH + 70} {top + 10}">',
        f"<style>{STYLE}</style>", '<rect class="page" width="100%" height="100%"/>', *parts,
        f'<text x="10" y="{top - 4}">A dot is a program or a kernel, and the bar is their '
        "geometric mean.</text>", "</svg>\n"])


if __name__ == "__main__":
    Path(sys.argv[1] if sys.argv[1:] else sys.exit(__doc__)).write_text(draw())
