"""One person's browser, with the steps that several tests take."""

import io
import re
import time
from pathlib import Path
from urllib.parse import urlsplit

from PIL import Image
from playwright.sync_api import expect

PASSWORD = "reeds along the shore"
# The first job of a kind may have to compile its kernels.
JOB_MS = 60_000


class Visitor:
    """`faults` gathers script errors, breaches of the content security policy and requests off loopback.

    A request that fails is a fault too, unless its message matches one of `expected`.
    """

    def __init__(self, context, url):
        self.context, self.url, self.faults, self.expected = context, url, [], []
        context.route(lambda address: urlsplit(address).hostname != "127.0.0.1", self._refuse)
        self.page = context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", self._hear)
        self.dialog, self.map = self.page.get_by_role("dialog"), self.page.get_by_role("application")

    def _refuse(self, route):
        self.faults.append(f"A request to {route.request.url}")
        route.abort()

    def _hear(self, message):
        if message.type == "error" and not any(re.search(each, message.text) for each in self.expected):
            self.faults.append(f"{message.text} ({message.location['url']})")

    def go(self, path):
        self.page.goto(f"{self.url}/#{path}")

    def reload(self, path):
        self.go(path)
        self.page.reload()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def fill(self, fields):
        for label, text in fields.items():
            self.field(label).fill(text)
            self.field(label).blur()

    def sees(self, text, timeout=None):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible(timeout=timeout)

    def confirm(self, name):
        self.dialog.get_by_role("button", name=name, exact=True).click(timeout=JOB_MS)
        expect(self.dialog).to_be_hidden(timeout=JOB_MS)

    def row(self, name):
        return self.page.get_by_role("row").filter(has_text=name)

    def act(self, name, action):
        self.button(f"Actions for {name}").click()
        self.page.locator(":popover-open").get_by_text(action).click()

    def api(self, path, method="GET", **body):
        csrf = self.context.request.get(f"{self.url}/api/auth/session").json()["csrf"]
        address, headers = f"{self.url}/api{path}", {"X-CSRF-Token": csrf}
        answer = self.context.request.fetch(address, method=method, headers=headers, data=body or None)
        assert answer.ok, answer.text()
        return answer.json() if answer.body() else None

    def scene(self, name):
        (scene,) = [each for each in self.api("/scenes?limit=200")["items"] if each["name"] == name]
        return scene

    def set_up(self, link, name):
        self.page.goto(link)
        self.fill({"Name": name, "Password": PASSWORD})
        self.button("Create the account").click()
        self.sees("Nothing on the map yet")

    def ask_for_access(self, name, reason):
        self.go("/")
        self.link("Ask for access").click()
        self.fill({"Message (optional)": reason, "Name": name, "Password": PASSWORD})
        self.button("Send the request").click()
        self.sees("Your request is waiting")

    def sign_in(self, name, password=PASSWORD):
        self.reload("/sign-in")
        self.fill({"Name": name, "Password": password})
        self.button("Sign in").click()

    def choose_images(self, *paths):
        self.go("/upload")
        self.field("Images").set_input_files(paths)

    def add_scene(self, name, **details):
        self.fill({"Name": name, **details})
        self.button("Add the scene").click(timeout=JOB_MS)
        expect(self.page.get_by_role("list", name="Added scenes")).to_contain_text(name, timeout=JOB_MS)
        return self.scene(name)

    def start(self, verb, *names):
        """Select scenes on the Data page, and press Train or Classify."""
        self.go("/data/scenes")
        for name in names:
            self.field(f"Select {name}").check()
        self.button(verb).click()

    def train(self, scene, name):
        self.start("Train", scene)
        self.fill({"Name of the model (optional)": name})
        self.dialog.get_by_text("Other methods").click()
        self.dialog.get_by_role("radio", name="Brightness of small squares").check()
        self.confirm("Start training")
        self.link("See the model").first.click(timeout=JOB_MS)
        expect(self.row(name)).to_contain_text("%", timeout=JOB_MS)

    def download(self, name):
        """From the dialog of exports."""
        with self.page.expect_download(timeout=JOB_MS) as started:
            self.button(f"Download {name}").click()
        # GDAL goes by a file's suffix, which the browser's own copy lacks.
        path = started.value.path()
        return path.rename(path.with_suffix(Path(started.value.suggested_filename).suffix))

    def point(self, east_px=0, south_px=0):
        """On the page, from the middle of the map."""
        box = self.map.bounding_box()
        return box["x"] + box["width"] / 2 + east_px, box["y"] + box["height"] / 2 + south_px

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()

    def sees_on_map(self, east_px, fits):
        self.sees_at(*self.point(east_px, 40), fits)

    def sees_at(self, x, y, fits):
        """Wait until the colour there, as red, green and blue, `fits`."""
        deadline = time.monotonic() + 20
        while True:
            picture = self.page.screenshot(clip={"x": x, "y": y, "width": 1, "height": 1})
            colour = Image.open(io.BytesIO(picture)).convert("RGB").getpixel((0, 0))
            if fits(*colour):
                return
            assert time.monotonic() < deadline, f"The map is {colour} at {x:.0f}, {y:.0f}."
            self.page.wait_for_timeout(100)


def grey(red, green, blue):
    return red == green == blue


def land(*colour):
    """The outline map's."""
    return colour == (243, 241, 234)


def coloured(code):
    """The browser's blending may round a channel."""
    return lambda *colour: all(abs(a - b) <= 2 for a, b in zip(colour, bytes.fromhex(code[1:]), strict=True))
