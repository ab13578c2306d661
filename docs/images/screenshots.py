"""Remake the README's pictures from the Royal Society archive: screenshots.py DB"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[2]))
from benchmarks.traffic import server

FOLDER = Path(__file__).parent
WIDTH = 1200


def shoot(page, name, top, height, margin=24):
    """The page from the top of the given element."""
    y = max(page.locator(top).evaluate("e => e.getBoundingClientRect().top + scrollY") - margin, 0)
    clip = {"x": 0, "y": y, "width": WIDTH, "height": height}
    page.screenshot(path=FOLDER / f"{name}.webp", clip=clip, full_page=True, quality=80)


with server(sys.argv[1]) as (port, _), sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(
        base_url=f"http://127.0.0.1:{port}",
        viewport={"width": WIDTH, "height": 900},
        device_scale_factor=1.5,
    )
    page.goto("/")
    shoot(page, "overview", "body", 1040)
    page.goto("/documents?q=phlogiston+oxygen")
    page.get_by_text("Plot them together").click()
    shoot(page, "words", "#trends", 900)
    page.goto("/documents/jstor-101125")
    shoot(page, "article", ".lead-in .kicker", 1340)
    page.goto("/map")
    shoot(page, "map", "#map", 742, margin=10)
