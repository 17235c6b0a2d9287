"""Headless Chromium, driven by WebDriver over the loopback interface."""

import atexit
import functools
import os
import re
import shutil
import subprocess

import pytest
import requests

FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
)


class Browser:
    def __init__(self, driver, chromium):
        self.process = subprocess.Popen([driver, "--port=0"], stdout=subprocess.PIPE, text=True)
        port = next(
            found[1] for line in self.process.stdout if (found := re.search(r"fully on port (\d+)", line))
        )
        self.address, self.session = f"http://127.0.0.1:{port}/session", requests.Session()
        self.session.trust_env = False  # no proxy
        flags = [*FLAGS.split(), "disable-sync", "disable-dev-shm-usage", "window-size=1100,900"]
        flags += ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
        options = {"goog:chromeOptions": {"binary": chromium, "args": flags}}
        self.address += "/" + self.send("", capabilities={"alwaysMatch": options})["sessionId"]

    def send(self, path, **body):
        reply = self.session.post(self.address + path, json=body, timeout=120)
        assert reply.ok, reply.text
        return reply.json()["value"]

    def open(self, file):
        self.send("/url", url=file.resolve().as_uri())

    def run(self, script, *arguments):
        return self.send("/execute/sync", script=script, args=arguments)

    def act(self, selector, action, **body):
        """`action` is click, clear, or value with `text` to type."""
        (element,) = self.send("/element", using="css selector", value=selector).values()
        self.send(f"/element/{element}/{action}", **body)

    def text(self, selector):
        return self.run("return document.querySelector(arguments[0]).innerText", selector)

    def close(self):
        self.session.delete(self.address, timeout=30)
        self.process.terminate()
        self.process.communicate()


@functools.cache
def shared_browser():
    programs = shutil.which("chromedriver"), shutil.which("chromium")
    if not all(programs):
        pytest.skip("chromium and chromedriver are not installed")
    atexit.register((browser := Browser(*programs)).close)
    return browser
