"""A real `harvester serve` and real browsers, for the tests and for bench/review.py."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

from selenium import webdriver
from selenium.common import TimeoutException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.support.wait import WebDriverWait

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DRIVER = shutil.which("chromedriver")
FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")
GECKODRIVER = shutil.which("geckodriver")
BROWSERS = ["chromium"] * bool(CHROMIUM and DRIVER) + ["firefox"] * bool(FIREFOX and GECKODRIVER)
_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "ui.prefersReducedMotion": 1,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
}


@contextmanager
def serving(folder, port=0):
    """Yields the address of the page."""
    command = [sys.executable, "-m", "harvester", "serve", "--port", str(port), "-w", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def start_chromium(downloads=None):
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in _FLAGS + ["--no-sandbox"] * as_root:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    # Given a driver's path, Selenium downloads nothing.
    browser = webdriver.Chrome(options, webdriver.ChromeService(DRIVER))
    if downloads:
        browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(downloads)})
    emulate(browser)
    return browser


def start_firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = FIREFOX, True
    options.add_argument("-headless")
    for name, value in (_FIREFOX_PREFERENCES | {"browser.download.dir": str(downloads)}).items():
        options.set_preference(name, value)
    browser = webdriver.Firefox(options, webdriver.FirefoxService(GECKODRIVER))
    emulate(browser)
    return browser


def emulate(browser, width=1440, height=860, scheme="light", scale=1):
    """Firefox takes the size only."""
    if browser.name == "firefox":
        viewport = {"width": width, "height": height}
        browser.browsing_context.set_viewport(context=browser.current_window_handle, viewport=viewport)
        return
    screen = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    features = [
        {"name": "prefers-color-scheme", "value": scheme},
        {"name": "prefers-reduced-motion", "value": "reduce"},
    ]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})


class Page:
    """The page as a user meets it. Whatever looks for an element waits for it."""

    def __init__(self, browser, url, downloads=None):
        self.browser, self.url, self.downloads = browser, url, downloads

    def open(self, query="", ready="#evidence h2"):
        self.browser.get(f"{self.url}&{query}")
        self.sees(ready)
        return self

    def until(self, condition):
        try:
            return WebDriverWait(self.browser, 30, 0.05).until(lambda _: condition())
        except TimeoutException:
            raise AssertionError(f"The page stayed at:\n{self.run('return document.body.innerText')}") from None

    def run(self, script, *values):
        return self.browser.execute_script(script, *values)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)", selector)

    def shows(self, selector, *texts):
        self.until(lambda: self.texts(selector) == list(texts))

    def sees(self, selector, words=""):
        """The first visible element that holds these words."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .find(node => node.checkVisibility() && node.textContent.includes(arguments[1]))"""
        return self.until(lambda: self.run(script, selector, words))

    def element(self, selector):
        return self.browser.find_element("css selector", selector)

    def value(self, selector):
        return self.element(selector).get_property("value")

    def centre(self, selector, words=""):
        """Where it is on the screen. Rows are drawn afresh at any moment, so no element is held."""
        script = """const node = [...document.querySelectorAll(arguments[0])]
                .find(node => node.checkVisibility() && node.textContent.includes(arguments[1]));
            node?.scrollIntoView({block: "nearest"});
            const box = node?.getBoundingClientRect();
            return node && [box.x + box.width / 2, box.y + box.height / 2].map(Math.round)"""
        return self.until(lambda: self.run(script, selector, words))

    def pointer(self, kind="mouse"):
        return ActionBuilder(self.browser, PointerInput(kind, kind), duration=0)

    def click(self, selector, words="", *, times=1, apart=0.05, kind="mouse"):
        actions = self.pointer(kind)
        actions.pointer_action.move_to_location(*self.centre(selector, words))
        for turn in range(times):
            actions.pointer_action.pause(apart * bool(turn)).pointer_down().pointer_up()
        actions.perform()

    def drag(self, start, down, kind="mouse"):
        (x, y), actions = start, self.pointer(kind)
        moves = actions.pointer_action.move_to_location(x, y).pointer_down()
        moves.move_to_location(x, y + down // 2).move_to_location(x, y + down).pause(0.1).pointer_up()
        actions.perform()

    def press(self, *keys):
        typed = "".join(keys).replace("\n", Keys.RETURN).replace("\t", Keys.TAB)
        ActionChains(self.browser, 0).send_keys(typed).perform()

    def answer(self, key, *keys):
        self.press(key)
        self.sees("dialog[open]")
        self.press(*keys)
        self.shows("dialog[open]")

    def choose(self, selector, value):
        script = """const menu = document.querySelector(arguments[0]);
            menu.value = arguments[1];
            for (const type of ["input", "change"]) menu.dispatchEvent(new Event(type, {bubbles: true}))"""
        self.run(script, selector, value)

    def downloaded(self, name):
        file = self.downloads / name
        self.until(lambda: file.exists() and file.stat().st_size)
        text = file.read_text("utf-8")
        file.unlink()
        return text
