"""Draws the figures in the docs into the folder given. With --explorer, photographs that too."""

import io
import sys
from pathlib import Path

from PIL import Image

import vehsim
from vehsim.plots import plot_runs, plot_stiffness, plot_sweep

ROOT = Path(__file__).parents[1]
CONFIGS = ROOT / "configs"


def picture_of(figure) -> bytes:
    figure.savefig(picture := io.BytesIO(), format="png", dpi=120)
    return picture.getvalue()


def photograph_explorer() -> bytes:
    """It needs what the browser tests need: the dev extra, and Chromium."""
    sys.path.insert(0, str(ROOT / "tests"))
    from browser import chromium, exploring, type_value, visit

    with exploring(CONFIGS / "formula_student.yaml") as address, chromium() as browser:
        page = visit(browser.new_page(), address)
        page.get_by_text("Pin this run").click()
        page.get_by_text("Unpin").wait_for()
        type_value(page, "drive.gear_ratio", 3)
        page.get_by_text("drive.gear_ratio=3").wait_for()
        page.wait_for_timeout(3000)
        return page.screenshot()


if __name__ == "__main__":
    sprint = vehsim.simulate(CONFIGS / "formula_student.yaml")
    geared = vehsim.simulate(CONFIGS / "formula_student_combustion.yaml")
    pictures = {
        "sprint": picture_of(plot_runs(sprint, title="Formula Student")),
        "geared": picture_of(plot_runs(geared, title="Formula Student, combustion")),
        "gears": picture_of(plot_sweep(vehsim.simulate_many(CONFIGS / "gear_sweep.yaml"))),
        "stiffness": picture_of(plot_stiffness(vehsim.stiffness(CONFIGS / "simscape_tire.yaml"))),
    }
    if "--explorer" in sys.argv:
        pictures["explorer"] = photograph_explorer()
    for name, picture in pictures.items():
        small = (
            Image.open(io.BytesIO(picture)).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
        )
        small.save(Path(sys.argv[1], f"{name}.png"), optimize=True)
