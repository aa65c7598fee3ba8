"""The console's map in Chromium: how long it takes to fill, and its frames with many wells against few."""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.measuring import output
from onewell.cli.demo.sample_wells import write_samples
from tests.console.browser.conftest import CHROMIUM_FLAGS
from tests.support.command import Command

_RECORD_FRAMES = """() => {
    window.gaps = [];
    let last = performance.now();
    (function frame() {
        gaps.push(-last + (last = performance.now()));
        requestAnimationFrame(frame);
    })();
}"""


def explore(link: str) -> dict[str, float]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        start = time.perf_counter()
        page.goto(link)
        page.locator(".list a").first.wait_for()
        first = time.perf_counter() - start
        page.get_by_text("golden wells").wait_for(timeout=120_000)
        whole = time.perf_counter() - start
        page.evaluate(_RECORD_FRAMES)
        dragging, zooming = [], []
        for _ in range(5):
            page.mouse.move(700, 300)
            page.mouse.down()
            page.mouse.move(1000, 600, steps=30)
            page.mouse.move(700, 300, steps=30)
            page.mouse.up()
            dragging += page.evaluate("gaps.splice(0)")
            page.get_by_role("button", name="Zoom in").click()
            page.wait_for_timeout(700)
            zooming.append(max(page.evaluate("gaps.splice(0)")))
    return {
        "ms to the first wells": 1000 * first,
        "ms to all wells": 1000 * whole,
        "ms a frame in a drag, 95th percentile": statistics.quantiles(dragging, n=20)[-1],
        "ms for a zoom's longest frame, median": statistics.median(zooming),
    }


def measure_map(count: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        output(["load", str(write_samples(folder, count)[1])], folder / ".onewell")
        with Command(folder).start("serve", "--port", "0", ONEWELL_DATA=".onewell") as server:
            try:
                return explore(next(line.split()[-1] for line in server.stderr if "#invitation=" in line))
            finally:
                server.terminate()


if __name__ == "__main__":
    few, many = measure_map(1_000), measure_map(100_000)
    for title, figure in many.items():
        print(
            f"{title}: {few[title]:,.0f} with 1,000 wells, {figure:,.0f} with 100,000, {figure / few[title]:.1f} times"
        )
