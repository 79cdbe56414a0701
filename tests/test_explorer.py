"""The explorer and the HTML figure, in a real browser; and whom the server answers."""

import asyncio
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from browser import CHROMIUM, chromium, exploring, handle_of, type_value, visit
from playwright.sync_api import expect
from support import CASES, FULL_TIRE, REFERENCE, ROOT, case, write

import vehsim
from vehsim.config.car.keys import numeric_quantity
from vehsim.explorer.car import Car
from vehsim.explorer.server import start
from vehsim.explorer.sliders import sliders_for
from vehsim.results.highlights import highlights

EXAMPLES = sorted(ROOT.glob("configs/*.yaml"))
SPRINT = ROOT / "configs" / "formula_student.yaml"
MARKUP = "<img src=x onerror=alert(1)> $$a$$ {{ 7 }}"
GEAR = "drive.gear_ratio"
LAST_SPEEDS = """() => [...Bokeh.index.all_views()].find((view) => view.model.type == "Figure")
    .model.renderers.map((line) => line.data_source.data.speed?.at(-1)).filter(Boolean)"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with exploring(shutil.copy(SPRINT, tmp_path_factory.mktemp("car") / f"{MARKUP}.yaml")) as found:
        yield found


@pytest.fixture
def page():
    """It fails a test in which a script breaks or alerts, or anything remote is asked for."""
    if not CHROMIUM:
        give_up = pytest.fail if os.getenv("VEHSIM_NEEDS_BROWSER") else pytest.skip
        give_up("there is no chromium on PATH")
    with chromium() as browser:
        page, faults, asked = browser.new_page(), [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
        page.on("request", lambda request: asked.append(urlsplit(request.url).hostname))
        expect.set_options(timeout=60_000)
        yield page
    assert not faults
    assert set(asked) <= {None, "127.0.0.1"}


def first_result(summary):
    return summary.out.splitlines()[0].split("  ")[-1].strip()


def test_a_slider_moves_the_headline_and_the_download_runs(page, address, cli):
    headline = visit(page, address).locator(".value").first
    expect(page.locator("h3")).to_have_text(f"{MARKUP}.yaml")
    expect(headline).to_have_text(before := first_result(cli("run", SPRINT)))
    page.get_by_text("Pin this run").click()
    expect(page.get_by_text(f"pinned: {before}")).to_be_visible()

    handle_of(page, GEAR).press("Home")
    expect(page.locator(f'[data-box="{GEAR}"] input')).to_have_value("2.1")
    after = first_result(cli("run", SPRINT, f"{GEAR}=2.1", "-o", "after.h5"))
    assert after != before
    expect(headline).to_have_text(after)
    ends = [3.6 * run["end_speed"] for run in (vehsim.read("after.h5"), vehsim.simulate(SPRINT))]
    assert list(dict.fromkeys(page.evaluate(LAST_SPEEDS))) == pytest.approx(ends, rel=1e-5)

    type_value(page, "vehicle.mass", -5)
    expect(page.locator(".messages")).to_contain_text("vehicle.mass = -5.0: must be above 0")
    type_value(page, "vehicle.mass", 280)
    type_value(page, "vehicle.com_height", 1.2)
    expect(page.locator(".messages")).to_contain_text("The front axle lifted")
    type_value(page, "vehicle.com_height", 0.28)
    expect(headline).to_have_text(after)

    expect(page.locator("code")).to_contain_text("com_height=0.28")
    with page.expect_download() as download:
        page.get_by_text("Download this config").click()
    download.value.save_as("explored.yaml")
    assert first_result(cli("run", "explored.yaml")) == after


def test_the_html_file_needs_no_server_and_its_panels_zoom_together(page, cli):
    for _ in range(2):
        cli("run", SPRINT, "-o", f"{MARKUP}.h5", "--plot", "run.html")
    cli("run", REFERENCE, "-o", "other.h5")
    cli("plot", f"{MARKUP}.h5", "other.h5", "--title", "</script><b>", "-o", "run.html")
    page.context.set_offline(True)
    visit(page, Path("run.html").absolute().as_uri())
    expect(page.locator("h2")).to_have_text("</script><b>")
    expect(page.locator("main > p")).to_contain_text(f"{MARKUP} Time to 75 m: 3.6512 s")

    box = page.locator(".bk-CartesianFrame").first.bounding_box()
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + box["width"] / 4, middle)
    expect(page.get_by_text("car (km/h)").first).to_be_visible()
    expect(page.get_by_text(f"{MARKUP}:")).to_be_visible()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, middle + 30, steps=3)
    page.mouse.up()
    page.wait_for_function(
        """[...Bokeh.index.all_views()].filter((view) => view.model.type == "Figure")
        .every(({model}) => model.x_range.start > 0.8 && model.x_range.end < 2.1)"""
    )


def status_of(address, path="/", **headers):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=60)
    path = urlsplit(address).path.removesuffix("/") + path
    connection.request("GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()})
    with connection.getresponse() as response:
        return response.status


@pytest.mark.parametrize("path", ["/", "/ws", "/config.yaml"])
def test_other_sites_are_refused(address, path):
    port = urlsplit(address).port
    assert status_of(address, path, Host=f"localhost:{port}") == (400 if path == "/ws" else 200)
    assert status_of(address, path, Host=f"site.example:{port}") == 403
    assert status_of(address, path, Origin="http://site.example") == 403
    assert status_of(address, path, Origin=f"http://127.0.0.1:{port + 1}") == 403
    assert status_of(address, path, Sec_Fetch_Site="cross-site") == 403


@pytest.mark.parametrize("path", ["/", "/ws", "/config.yaml"])
def test_only_the_printed_address_answers(address, path):
    host = f"http://{urlsplit(address).netloc}"
    assert status_of(host, path) == status_of(f"{host}/{'0' * 32}", path) == 404


def test_a_request_names_no_file(address):
    assert status_of(address, "/static/js/bokeh.min.js") == 404
    assert status_of(address, "/autoload.js") == 404
    for query in ("tire.file=a.tir", "base=a.yaml", f"{GEAR}=a.csv", f"{GEAR}=nan"):
        assert status_of(address, f"/config.yaml?{query}") == 400


def test_it_listens_on_loopback_and_names_a_port_in_use():
    car, found = Car(REFERENCE, vehsim.load(REFERENCE), {}), []

    async def listen():
        server = start(car, 0)
        found.extend(socket.getsockname()[0] for socket in server._http._sockets.values())
        with pytest.raises(vehsim.InputError, match=f"cannot use port {server.port}"):
            start(car, server.port)
        server.stop()

    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, listen()).result()
    assert found == ["127.0.0.1"]


def test_a_car_needs_its_files_only_at_the_start():
    vehsim.load_tire({"version": 6.1, "coefficients": FULL_TIRE}).save("t.tir")
    write("log.csv", "t,v\n0,0\n1,4\n2,8\n")
    files = {"tire.file": "t.tir", "measured.speed": {"file": "log.csv", "time": "t", "value": "v"}}
    expected = vehsim.simulate(vehsim.load(REFERENCE, files | {"vehicle.mass": 350}))
    car = Car(REFERENCE, vehsim.load(REFERENCE, files), {})
    Path("t.tir").unlink(), Path("log.csv").unlink()
    assert highlights(car.solve({"vehicle.mass": 350})[0].run) == highlights(expected)
    downloaded = vehsim.simulate(write("car.yaml", car.yaml({"vehicle.mass": 350})))
    assert downloaded.metrics == expected.metrics


def test_a_download_names_a_log_that_is_too_long_to_hold():
    time = np.linspace(0, 2, 60_000)
    np.savetxt("log.csv", np.column_stack([time, 4 * time]), delimiter=",", header="t,v")
    config = vehsim.load(
        REFERENCE, {"measured.speed": {"file": "log.csv", "time": "t", "value": "v"}}
    )
    again = vehsim.load(
        write("away/car.yaml", Car(REFERENCE, config, {}).yaml({"vehicle.mass": 9}))
    )
    assert (again["vehicle.mass"], len(again.measured["speed"].knots)) == (9, 60_000)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_the_usual_sliders_hold_the_configs_values_and_end_on_valid_ones(path):
    config = vehsim.load(path, {"sweep": None})
    for slider in sliders_for(config, {}):
        assert slider.low <= slider.start <= slider.high
        assert slider.to_si(slider.start) == pytest.approx(config[slider.key])
        for end in (slider.low, slider.high):
            assert numeric_quantity(slider.key).allows(slider.to_si(end))


def test_a_loose_solver_is_kept_so_that_the_headline_agrees():
    config = vehsim.load(SPRINT, {"solver.rtol": 0.01})
    run = Car(SPRINT, config, {}).first_solution[0].run
    assert highlights(run) == highlights(vehsim.simulate(config))


@pytest.mark.parametrize(
    ("name", "key", "start", "value"),
    [
        ("geared_sprint", "drive.gearbox.ratios.2", 2.0, 2.2),
        ("pi_traction", "controller.parameters.kp", 4.0, 6.0),
    ],
)
def test_an_entry_of_a_list_and_a_controllers_parameter_slide(name, key, start, value):
    config = case(name, {"solver.method": "Rodas5P"})
    car = Car(CASES / f"{name}.yaml", config, {key: (1.8, 8)})
    assert [slider.start for slider in car.sliders] == [start]
    expected = vehsim.simulate(config.with_overrides({key: value}))
    assert car.solve({key: value})[0].run.metrics == expected.metrics
    assert vehsim.simulate(write("car.yaml", car.yaml({key: value}))).metrics == expected.metrics
