"""A real Chromium that can reach nothing but this computer."""

import secrets
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from guidenb.workbench.server import create_app

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def chromium():
    if not (path := shutil.which("chromium")):
        pytest.skip("no chromium on PATH")
    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
        browser = playwright.chromium.launch(executable_path=path, args=offline)
        yield browser
        browser.close()


class Site:
    """A workbench that can be restarted on its port, with tabs that share their cookies."""

    def __init__(self, chromium, open_work):
        self.open_work, self.port, self.strays = open_work, 0, []
        self.start()
        root = f"http://127.0.0.1:{self.port}/"
        self.browser = chromium.new_context(base_url=root)
        self.browser.on("weberror", lambda event: self.strays.append(event.error))
        self.browser.on("request", lambda r: r.url.startswith(root) or self.strays.append(r.url))

    def start(self):
        self.work, token = self.open_work(), secrets.token_hex()
        self.server = make_server("127.0.0.1", self.port, create_app(self.work, token), True)
        self.port, self.address = self.server.port, f"/?token={token}"
        self.thread = threading.Thread(target=self.server.serve_forever, args=[0.01])
        self.thread.start()

    def stop(self):
        self.server.shutdown()
        self.thread.join()

    def new_tab(self):
        tab = self.browser.new_page()
        tab.goto(self.address)
        return tab


def saved(tab):
    expect(tab.get_by_role("status")).to_have_text("Saved")


def enter(tab, field, text):
    field.fill(text)
    field.press("Enter")
    saved(tab)


def compose(tab, reading, text, meanwhile=lambda: None):
    """Type `reading` in an input method, and press Enter to turn it into `text`."""
    keys = tab.context.new_cdp_session(tab)
    keys.send("Input.imeSetComposition", {"text": reading, "selectionStart": 0, "selectionEnd": 0})
    meanwhile()
    enter = {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    keys.send("Input.dispatchKeyEvent", enter)
    keys.send("Input.insertText", {"text": text})
