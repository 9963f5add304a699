"""Take browser.png again. It needs the test extra, and Chromium."""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

DOCS = Path(__file__).parent
SERVE = [sys.executable, "-m", "semantic_db", "serve", "--port", "0", "--no-browser"]


def main() -> None:
    links = DOCS.parent / "sw-examples" / "links.sw"
    with subprocess.Popen([*SERVE, links], stdout=subprocess.PIPE, text=True) as server:
        try:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1100, "height": 690})
                page.goto(server.stdout.readline().replace("/?", "/ket?name=Richard_Feynman&"))
                page.screenshot(path=DOCS / "browser.png")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
