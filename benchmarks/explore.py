"""From a slider's move to the redrawn plots, on the clock of a headless Chromium with no GPU."""

import statistics
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from browser import chromium, exploring, handle_of, visit  # noqa: E402

# The second drives for 1,800 s.
MOVES = {"formula_student": 40, "electric_range": 8}
# Times from a key's press to the first idle moment after the last panel is painted with new data.
STOPWATCH = """() => {
    const panels = [...Bokeh.index.all_views()].filter((view) => view.model.type == "Figure")
    const curves = panels[0].model.renderers[0].data_source
    let start, waiting = new Set()
    document.addEventListener("keydown", (event) => {
        start = event.timeStamp
        window.lap = null
    }, true)
    curves.properties.data.change.connect(() => waiting = new Set(panels))
    for (const panel of panels)
        panel.repainted.connect(() => {
            if (waiting.delete(panel) && waiting.size == 0)
                setTimeout(() => window.lap = performance.now() - start)
        })
}"""


def laps(page, key: str, count: int) -> list[float]:
    page.evaluate(STOPWATCH)
    found = []
    for _ in range(count):
        handle_of(page, key).press("PageUp" if len(found) % 8 < 4 else "PageDown")
        found.append(page.wait_for_function("window.lap", polling=100).json_value())
        page.wait_for_timeout(100)
    return found


if __name__ == "__main__":
    print("| Example | Moves | Median (ms) | Slowest (ms) |\n|---|--:|--:|--:|")
    with chromium() as browser:
        for name, count in MOVES.items():
            with (
                exploring(ROOT / "configs" / f"{name}.yaml") as address,
                browser.new_page() as page,
            ):
                times = laps(visit(page, address), "drive.gear_ratio", count)
            print(f"| `{name}` | {count} | {statistics.median(times):.0f} | {max(times):.0f} |")
