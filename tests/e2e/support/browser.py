"""Opens arcprof's pages in a headless browser, and uses them as a reader would."""

import contextlib
import json
import os
import re

from harness import require_program
from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromiumService
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.by import By
from selenium.webdriver.firefox.service import Service as FirefoxService

FRAME_HEIGHT = 20
_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "layout.css.prefers-color-scheme.content-override": 1,  # light
    "devtools.console.stdout.content": True,
    "general.smoothScroll": False,
}


@contextlib.contextmanager
def chromium(folder):
    options = webdriver.ChromeOptions()
    options.binary_location = require_program("chromium")
    for flag in (*_FLAGS, f"--user-data-dir={folder}"):
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    service = ChromiumService(require_program("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield Chromium(driver)


@contextlib.contextmanager
def firefox(folder):
    options = webdriver.FirefoxOptions()
    options.binary_location = require_program("firefox-esr")
    options.add_argument("--headless")
    for name, value in _PREFERENCES.items():
        options.set_preference(name, value)
    log = folder / "geckodriver.log"
    service = FirefoxService(
        require_program("geckodriver"), log_path=log, env=os.environ | {"HOME": str(folder)}
    )
    with webdriver.Firefox(service=service, options=options) as driver:
        yield Firefox(driver, log)


class Browser:
    def __init__(self, driver):
        self.driver = driver
        self.width = None

    def open(self, path, width=1400, address=""):
        if width != self.width:
            self.driver.set_window_size(width, 1000)
            self.width = width
        # Going to the same file would keep the page, and only change its view.
        self.driver.get("about:blank")
        self.driver.get(path.as_uri() + address)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def settle(self):
        """Waits until the page has followed a change of its size, or noted one in its address."""
        self.driver.execute_async_script(
            "setTimeout(() => requestAnimationFrame(() => setTimeout(arguments[0], 110)))"
        )

    def back(self):
        self.driver.execute_async_script(
            "addEventListener('popstate', () => setTimeout(arguments[0]), {once: true});"
            "setTimeout(() => history.back());"
        )

    def press(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)

    def click(self, selector, text=""):
        found = self.driver.find_elements(By.CSS_SELECTOR, selector)
        next(each for each in found if text in each.text).click()

    def texts(self, selector):
        """The text of each element that matches and shows."""
        return self.run(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter(each => (each.closest('select') || each).checkVisibility())"
            ".map(each => each.textContent)",
            selector,
        )

    def text(self, selector):
        (only,) = self.texts(selector)
        return only

    def cut(self, selector):
        """The texts that do not fit their elements."""
        return self.run(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter(each => each.scrollWidth > each.clientWidth).map(each => each.textContent)",
            selector,
        )

    def rows(self, table):
        """A table's rows, each a dictionary by column title."""
        titles = self.texts(f"#{table} th")
        cells = self.texts(f"#{table} td")
        starts = range(0, len(cells), len(titles))
        return [dict(zip(titles, cells[start:])) for start in starts]

    def by_name(self, table):
        """A table's rows by their first cell."""
        return {next(iter(row.values())): row for row in self.rows(table)}

    def frame_at(self, share, depth, clicks=0):
        """The name that the flame graph shows for a point, at a share of its width."""
        box = self.driver.find_element(By.CSS_SELECTOR, "#flame canvas").rect
        actions = ActionBuilder(self.driver, duration=0)
        x, y = box["x"] + share * box["width"], box["y"] + (depth + 0.5) * FRAME_HEIGHT
        for step in (1, 0):  # Firefox tells a page nothing if the pointer is there already.
            actions.pointer_action.move_to_location(x, y + step)
        actions.perform()
        names = self.texts("#tip b")
        if clicks:
            for _ in range(clicks):
                actions.pointer_action.click()
            actions.perform()
        return names[0] if names else None

    def colour_at(self, share, depth):
        """The red, green, blue and opacity of a frame, from above its label."""
        return self.run(
            "const canvas = document.querySelector('#flame canvas');"
            "const copy = new OffscreenCanvas(1, 1).getContext('2d');"
            "copy.drawImage(canvas, -Math.floor(arguments[0] * canvas.width), -arguments[1]);"
            "return [...copy.getImageData(0, 0, 1, 1).data];",
            share,
            depth * FRAME_HEIGHT + 2,
        )


class Chromium(Browser):
    def __init__(self, driver):
        super().__init__(driver)
        # A new profile starts on a page of Chromium's own, which has requests and messages too.
        driver.get("about:blank")
        self.complaints()

    def prefer(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def complaints(self):
        """Errors in scripts, and requests for anything but a page, since the last call."""
        entries = self.driver.get_log("performance")
        events = [json.loads(entry["message"])["message"] for entry in entries]
        sent = [event for event in events if event["method"] == "Network.requestWillBeSent"]
        urls = [event["params"]["request"]["url"] for event in sent]
        return [entry["message"] for entry in self.driver.get_log("browser")] + [
            url for url in urls if not re.fullmatch(r"file://.*\.html", url)
        ]


class Firefox(Browser):
    def __init__(self, driver, log):
        super().__init__(driver)
        self.log = log
        self.lines_read = 0

    def complaints(self):
        """Errors in the scripts of a page, since the last call."""
        lines = self.log.read_text(errors="replace").splitlines()
        fresh, self.lines_read = lines[self.lines_read :], len(lines)
        return [line for line in fresh if line.startswith("JavaScript error: file://")]
