"""Opens arcprof's pages in headless Chromium, and uses them as a reader would."""

import contextlib
import json
import os

from harness import require_program
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.by import By

FRAME_HEIGHT = 20
_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1400,1000",
)


@contextlib.contextmanager
def chromium(folder):
    options = webdriver.ChromeOptions()
    options.binary_location = require_program("chromium")
    for flag in (*_FLAGS, f"--user-data-dir={folder}"):
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = webdriver.Chrome(service=Service(require_program("chromedriver")), options=options)
    try:
        yield Browser(driver)
    finally:
        driver.quit()


class Browser:
    def __init__(self, driver):
        self.driver = driver
        # A new profile starts on a page of Chromium's own, which has requests and messages too.
        driver.get("about:blank")
        self.requests()
        self.complaints()

    def open(self, path, scheme="light"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        self.driver.get(path.as_uri())

    def requests(self):
        """The addresses asked for since the last call."""
        entries = self.driver.get_log("performance")
        events = [json.loads(entry["message"])["message"] for entry in entries]
        sent = [event for event in events if event["method"] == "Network.requestWillBeSent"]
        return [event["params"]["request"]["url"] for event in sent]

    def complaints(self):
        """Errors in scripts and breaches of the page's policy, since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def press(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)

    def click(self, selector, text=""):
        found = self.driver.find_elements(By.CSS_SELECTOR, selector)
        next(each for each in found if text in each.text).click()

    def texts(self, selector):
        """The text of each element that matches and shows."""
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter(each => (each.closest('select') || each).checkVisibility())"
            ".map(each => each.textContent)",
            selector,
        )

    def text(self, selector):
        (only,) = self.texts(selector)
        return only

    def rows(self, table):
        """A table's rows, each a dictionary by column title."""
        titles = self.texts(f"#{table} th")
        cells = self.texts(f"#{table} td")
        starts = range(0, len(cells), len(titles))
        return [dict(zip(titles, cells[start:])) for start in starts]

    def by_name(self, table):
        """A table's rows by their first cell."""
        return {next(iter(row.values())): row for row in self.rows(table)}

    def frame_at(self, share, depth, click=False):
        """The name that the flame graph shows for a point, at a share of its width."""
        box = self.driver.find_element(By.CSS_SELECTOR, "#flame canvas").rect
        actions = ActionBuilder(self.driver, duration=0)
        actions.pointer_action.move_to_location(
            box["x"] + share * box["width"], box["y"] + (depth + 0.5) * FRAME_HEIGHT
        )
        actions.perform()
        names = self.texts("#tip b")
        if click:
            actions.pointer_action.click()
            actions.perform()
        return names[0] if names else None

    def colour_at(self, share, depth):
        """The red, green, blue and opacity of a frame, from above its label."""
        return self.driver.execute_script(
            "const canvas = document.querySelector('#flame canvas');"
            "const copy = new OffscreenCanvas(1, 1).getContext('2d');"
            "copy.drawImage(canvas, -Math.floor(arguments[0] * canvas.width), -arguments[1]);"
            "return [...copy.getImageData(0, 0, 1, 1).data];",
            share,
            depth * FRAME_HEIGHT + 2,
        )
