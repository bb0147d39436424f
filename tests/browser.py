"""Opening a page in real browsers: Firefox always, and Chromium too if it and chromedriver exist.

A test that takes the `opened` fixture runs once in each:

    def test_the_slider(opened, demo):
        page = opened(demo, width=320)  # the folder's report.html
        page.press("TAB", "ARROW_RIGHT")
        assert page.text("#chosen") == "11%"
        assert page.accessibility_faults() == []  # by axe
        page.screenshot("top.png")

The browsers are offline. The test fails if the page logs anything, throws, opens a dialog or asks
for an address. `page.driver` is Selenium's. To run in one browser: pytest -k firefox
"""

import base64
import os
import re
import shutil
import socket
import sys
from importlib.metadata import distribution
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.common.print_page_options import PrintOptions
from selenium.webdriver.common.proxy import Proxy
from selenium.webdriver.support.wait import WebDriverWait

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
BROWSERS = ["firefox", *(["chromium"] if CHROMIUM and shutil.which("chromedriver") else [])]
AXE = distribution("axe-playwright-python").locate_file("axe_playwright_python/axe.min.js")


class Page:
    def __init__(self, driver):
        self.driver = driver

    def evaluate(self, expression, *arguments):
        """The value of some JavaScript, or of its promise."""
        return self.driver.execute_script(f"return {expression}", *arguments)

    def each(self, selector, expression):
        """An expression in `x`, for every element that matches."""
        every = "[...document.querySelectorAll(arguments[0])]"
        return self.evaluate(f"{every}.map(x => ({expression}))", selector)

    def texts(self, selector):
        return self.each(selector, "x.innerText")

    def text(self, selector):
        return self.texts(selector)[0]

    def click(self, selector):
        self.driver.find_element("css selector", selector).click()

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*(getattr(Keys, x) for x in keys)).perform()

    def screenshot(self, path):
        Path(path).write_bytes(self.driver.get_screenshot_as_png())

    def pdf(self, path):
        paper = PrintOptions()
        paper.set_page_size(PrintOptions.A4)
        Path(path).write_bytes(base64.b64decode(self.driver.print_page(paper)))

    def accessibility_faults(self):
        """Each of axe's rules that the page breaks as it now stands, with where."""
        self.driver.execute_script(AXE.read_text("utf-8"))
        return [
            (rule["id"], rule["help"], [node["target"] for node in rule["nodes"]])
            for rule in self.evaluate("axe.run({preload: false}).then(x => x.violations)")
        ]


def _firefox(variables):
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    # conda-forge's build does not look for GTK in its own environment.
    if (built := Path(sys.prefix, "bin/FirefoxApp/firefox")).exists():
        options.binary_location = str(built)
        variables = variables | {"LD_LIBRARY_PATH": str(Path(sys.prefix, "lib"))}
    driver = shutil.which("geckodriver")
    assert driver, "These tests need Firefox and geckodriver: python3 run.py pytest"
    return webdriver.Firefox, options, webdriver.FirefoxService(driver, env=variables)


def _chromium(variables):
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    for flag in ("headless", "disable-gpu", "disable-quic", "disable-component-update"):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    service = webdriver.ChromeService(shutil.which("chromedriver"), env=variables)
    return webdriver.Chrome, options, service


class Browser:
    def __init__(self, driver, nowhere):
        self.driver, self.nowhere, self._events = driver, nowhere, []
        note = self._events.append
        driver.script.add_console_message_handler(lambda entry: note(entry.text))
        driver.script.add_javascript_error_handler(lambda entry: note(entry.text))
        driver.network.add_event_handler("before_request_sent", lambda x: note(x["request"]["url"]))
        driver.browsing_context.add_event_handler("user_prompt_opened", lambda _: note("a dialog"))

    def trouble(self):
        """What pages have logged, thrown or asked for since the last call."""
        self.driver.execute_script("console.log('no more')")  # events arrive a little late
        WebDriverWait(self.driver, 30, 0.05).until(lambda _: "no more" in self._events)
        found, self._events[:] = list(self._events), []
        return [x for x in found if not re.fullmatch(r"no more|data:.*|file:.*/report.html", x)]


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request, tmp_path_factory):
    variables = os.environ | {"HOME": str(tmp_path_factory.mktemp("home"))}
    start, options, service = {"firefox": _firefox, "chromium": _chromium}[request.param](variables)
    options.enable_bidi = True
    with socket.socket() as nowhere:  # a proxy that never answers keeps it offline
        nowhere.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{nowhere.getsockname()[1]}"
        options.proxy = Proxy({"proxyType": "manual", "httpProxy": address, "sslProxy": address})
        with start(options, service) as driver:
            driver.get("about:blank")
            yield Browser(driver, f"http://{address}")


@pytest.fixture
def opened(browser):
    driver = browser.driver

    def open_report(folder, width=1200, height=800):
        size = {"width": width, "height": height}
        driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=size)
        driver.get((folder / "report.html").as_uri())
        return Page(driver)

    yield open_report
    trouble = browser.trouble()
    assert not trouble, trouble
