"""Figures: what they draw, and that it is the run which was saved."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from support import CASES, REFERENCE, ROOT, SPRINT, case

import vehsim
from vehsim.plots import plot_runs, plot_sweep, save_figure
from vehsim.plots.chart import thinned

MARKUP = "<img src=x onerror=alert(1)> $a_{ & </script>"


def panel(figure, label):
    [found] = [axes for axes in figure.axes if axes.get_ylabel().replace("\n", " ") == label]
    return found


def curve(figure, label, index=0):
    return panel(figure, label).lines[index].get_xydata().T


def words(figure):
    return " ".join(text.get_text() for text in figure.findobj(lambda a: hasattr(a, "get_text")))


@pytest.fixture(scope="module")
def sprint():
    return vehsim.simulate(ROOT / "configs" / "formula_student.yaml")


def test_the_first_milliseconds_are_drawn_as_they_are_from_a_saved_file():
    vehsim.simulate(REFERENCE).save("run.h5")
    time, slip = curve(plot_runs(vehsim.read("run.h5")), "Slip (%)")
    early = np.geomspace(1e-4, 0.01, 9)
    true = vehsim.simulate(case("reference", {"output": {"times": early}}))["slip"][:-1]
    assert np.interp(early, time, slip) == pytest.approx(100 * true, abs=0.01 * slip.max())


def test_a_jump_is_drawn_upright_however_coarse_the_rows():
    torque = {"time": [0, 1.03], "value": [100, 300], "interpolation": "step"}
    run = vehsim.simulate(case("reference", {"drive.torque": torque, "output.interval": 0.5}))
    time, drawn = curve(plot_runs(run, signals=["motor_torque"]), "Motor torque (N·m)")
    assert np.interp([1.03 - 1e-5, 1.03 + 1e-5], time, drawn) == pytest.approx([100, 300])


def test_rows_that_the_config_does_not_repeat_are_drawn_alone_and_the_figure_says_so(sprint):
    other = replace(sprint, config=sprint.config.with_overrides({"vehicle.mass": 290}))
    speeds = np.where(np.arange(len(sprint.time)) == 100, 0, sprint["speed"])
    for run in (other, replace(sprint, signals=sprint.signals | {"speed": speeds})):
        figure = plot_runs(run)
        assert curve(figure, "Speed (km/h)")[1] == pytest.approx(3.6 * run["speed"])
        assert "does not repeat them" in words(figure)
    assert "saved rows" not in words(plot_runs(sprint))


def test_a_stop_leads_with_what_fades_out_at_rest():
    run = vehsim.simulate(ROOT / "configs" / "emergency_stop.yaml")
    figure = plot_runs(run)
    assert run["peak_slip"] > 0.9
    assert -20 < panel(figure, "Slip (%)").get_ylim()[0] < -10
    assert figure.get_suptitle().startswith(f"Distance to rest: {run['distance_to_0mps']:.5g} m")
    assert all(said in words(figure) for said in ("Peak skid: 16 %", "off the scale", "front axle"))
    assert "rpm" not in words(figure)


def test_marks_lie_at_their_levels_against_distance(sprint):
    speed = panel(plot_runs(sprint, against="distance"), "Speed (km/h)")
    marks = [line.get_xydata()[0] for line in speed.lines if len(line.get_xdata()) == 1]
    (line, _), hundred, finish = marks
    assert line == pytest.approx(0, abs=1e-9)
    assert hundred == pytest.approx([sprint["distance_to_27.7778mps"], 100], rel=1e-4)
    assert finish == pytest.approx([75, 3.6 * sprint["speed_at_75m"]], rel=1e-4)


@pytest.mark.parametrize("against", ["time", "distance"])
@pytest.mark.parametrize(("axis", "signal"), [("time", "time"), ("distance", "position")])
def test_a_log_and_its_errors_are_drawn_in_the_panels_unit(sprint, axis, signal, against):
    rows = slice(50, 350, 20)
    log = {axis: sprint[signal][rows], "value": sprint["speed"][rows] + 1}
    run = vehsim.simulate(sprint.config.with_overrides({"measured.speed": log}))
    x, errors = curve(plot_runs(run, against=against), "Speed error (km/h)")
    assert x == pytest.approx(sprint["time" if against == "time" else "position"][rows], abs=1e-4)
    assert errors == pytest.approx(-3.6, abs=1e-3)


def test_no_legend_covers_a_panel_or_a_label(sprint):
    figure = plot_runs({MARKUP: sprint, "_lift": vehsim.simulate(CASES / "wheelie.yaml")})
    FigureCanvasAgg(figure).draw()
    legends = [*figure.legends, *filter(None, (axes.get_legend() for axes in figure.axes))]
    labels = [axes.yaxis.label for axes in figure.axes]
    boxes = [part.get_window_extent().padded(-1) for part in (*legends, *labels, *figure.axes)]
    assert len(legends) > 3
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert "front axle lifted" in words(figure)


def test_thinning_keeps_every_lone_peak():
    noise = np.random.default_rng(0).normal(size=(2, 200_003))
    noise[0, [7, 100_000]], noise[1, -2] = (50, -60), 70
    kept = thinned({"x": np.arange(200_003.0), "a": noise[0], "b": noise[1]})
    assert len(kept["x"]) < 7_000
    assert {7, 100_000, 200_001} <= set(kept["x"])


def test_sweep_traces_are_coloured_by_the_key_that_moves_them():
    grid = {"vehicle.drag_area": [1.1, 1.2, 1.3], "drive.power_limit": [2e4, 4e4, 6e4, 8e4]}
    batch = vehsim.simulate_many(vehsim.load(SPRINT, {"sweep": {"grid": grid, "signals": "speed"}}))
    figure = plot_sweep(batch, "speed")
    [lines] = panel(figure, "Speed (km/h)").collections
    assert lines.get_array().tolist() == [20, 40, 60, 80] * 3
    assert panel(figure, "Power limit (kW)")
    assert f"{batch['time_to_75m'].min():.5g} s" in figure.get_suptitle()
    assert f"<td>3</td><td>{batch['time_to_75m'][3]:.5g}</td><td>1.1</td>" in batch._repr_html_()
    save_figure(figure, "sweep.html")
    assert "data:image/svg+xml" in Path("sweep.html").read_text()


def test_plots_options(cli):
    cli("run", SPRINT, "-o", "run.h5")
    cli("plot", "run.h5", "--signals", "slip,motor_speed", "--against", "distance", "-o", "a.svg")
    drawn = Path("a.svg").read_text()
    assert all(label in drawn for label in ("Motor speed (rpm)", "Position (m)"))
    assert "Axle load" not in drawn
    assert "mean motor_speed?" in cli("plot", "run.h5", "--signals", "motorspeed", status=2).err
    assert "time, distance" in cli("plot", "run.h5", "--against", "speed", status=2).err


def test_notebooks_show_tables_and_pictures(sprint):
    assert "<td>drive.power_limit</td><td>80 kW</td>" in sprint.config._repr_html_()
    assert f"<td>Time to 75 m</td><td>{sprint['time_to_75m']:.5g} s</td>" in sprint._repr_html_()
    assert plot_runs(sprint, signals=["speed"])._repr_png_().startswith(b"\x89PNG")


def test_a_geared_cars_shifts_are_marked_and_its_wheelspin_flattens_nothing():
    vehsim.simulate(case("geared_sprint", {"solver.method": "Rodas5P"})).save("run.h5")
    run = vehsim.read("run.h5")
    figure, shifts = run.plot(), [change.time for change in run.gear_changes]
    time, gear = curve(figure, "Gear")
    assert time[1:][np.diff(gear) > 0] == pytest.approx(shifts, abs=1e-6)
    marks = [line for line in panel(figure, "Speed (km/h)").lines if line.get_marker() == "^"]
    assert [mark.get_xdata()[0] for mark in marks] == pytest.approx(shifts)
    assert run["peak_spin"] > 30
    assert panel(figure, "Slip (%)").get_ylim()[1] < 110


def test_a_drive_leads_with_consumption_and_draws_its_target_and_battery():
    run = vehsim.simulate(case("town_electric", {"solver.method": "Rodas5P"}))
    figure, kwh = run.plot(), run["battery_energy"] / 3.6e6
    assert f"Consumption: {kwh / run['end_position'] * 1e5:.4g} kWh/100 km" in words(figure)
    assert curve(figure, "Speed (km/h)", 2)[1].max() == pytest.approx(3.6 * 22)
    assert curve(figure, "Power (kW)", 2)[1].max() == pytest.approx(
        run["peak_battery_power"] / 1e3, rel=1e-3
    )


def test_a_controllers_memory_can_be_drawn():
    run = vehsim.simulate(case("pi_traction", {"solver.method": "Rodas5P", "stop.time": 0.5}))
    time, held = curve(run.plot(signals=["controller_integral"]), "Controller's integral")
    samples = time[1:][np.diff(held) != 0] / 0.01
    assert len(samples) > 10
    assert samples == pytest.approx(samples.round(), abs=1e-4)


def test_a_run_under_a_python_function_is_drawn_from_its_rows():
    config = case("pi_traction", {"solver.method": "Rodas5P", "stop.time": 0.5})
    vehsim.simulate(config, controller=lambda car: {"torque": 50}).save("run.h5")
    figure = vehsim.read("run.h5").plot(signals=["speed"])
    assert len(curve(figure, "Speed (km/h)")[0]) == 6
    assert "the controller was a Python function" in words(figure)
