"""Uses the pages of spread.gpk as a reader would: use_page.py FOLDER"""

import re
import sys
from pathlib import Path

from browser import Browser

folder = Path(sys.argv[1])

# The colour of each element's own text, and the first background behind it.
COLOURS = """[...document.body.querySelectorAll(":not(script, :disabled, :disabled *)")]
    .filter(element => [...element.childNodes].some(node => node.nodeType == 3 && node.data.trim()))
    .map(element => {
        let behind = element;
        while (getComputedStyle(behind).backgroundColor == "rgba(0, 0, 0, 0)") behind = behind.parentElement;
        return [getComputedStyle(element).color, getComputedStyle(behind).backgroundColor];
    })"""


def luminance(colour):
    levels = [int(level) / 255 for level in re.findall(r"\d+", colour)]
    red, green, blue = (level / 12.92 if level <= 0.04045 else ((level + 0.055) / 1.055) ** 2.4 for level in levels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def status():
    return browser.texts("#status")[0]


def lit_kernels():
    return [re.match(r"\w+, kernel \d", heading)[0] for heading in browser.texts("#code .lit > h3")]


def lit_code():
    return "".join(browser.texts("#code pre.lit"))


def chosen():
    return "".join(browser.texts("[aria-selected=true]")).strip()


def is_in_view(selector):
    return browser.value(f"""{{
        const pane = document.getElementById("code").getBoundingClientRect();
        const top = document.querySelector("{selector}").getBoundingClientRect().top;
        top >= pane.top - 1 && top < pane.bottom;
    }}""")


def use_mouse(exponential, maximum):
    assert not browser.texts(".lit")
    browser.click('[id="0:4"]')
    assert lit_kernels() == ["spread, kernel 1", "spread, kernel 2", "spread, kernel 3"], lit_kernels()
    assert maximum in lit_code() and exponential not in lit_code()

    browser.click('[id="1:2"]')  # in the import
    assert lit_kernels() == ["spread, kernel 3"] and exponential in lit_code() and is_in_view(".current")
    count = len(re.findall(r"^\t[a-z@]", lit_code(), re.MULTILINE))
    assert status() == f"Line 2 is in 1 kernel, with {count} instructions.", status()
    assert "stored because each element is read many times" in "".join(browser.texts("#outline .lit"))

    browser.click('[id="0:5"]')  # its call
    assert lit_kernels() == ["spread, kernel 3"] and exponential not in lit_code()

    browser.click('#kernel-5 pre[data-lines="0:9"]')
    assert chosen().startswith("entry total") and lit_kernels() == ["total, kernel 1", "total, kernel 2"]


def use_keyboard():
    browser.press("Tab")
    assert browser.value("document.activeElement.id") == "source"
    browser.press("ArrowDown")
    assert status() == "Line 1 is in no kernel."
    browser.press(*["ArrowDown"] * 6, "ArrowUp")
    assert chosen().startswith("map i in at") and lit_kernels() == ["spread, kernel 4"]
    assert "is out of bounds" in "".join(browser.texts("#outline .lit"))

    browser.press("ArrowUp", "ArrowUp")
    runs = browser.texts("#code pre.lit")
    for key, place in [("n", 1), ("p", 0), ("p", -1), ("n", 0)]:
        browser.press(key)
        assert browser.texts(".current") == [runs[place]] and is_in_view(".current"), key

    browser.press("End")
    assert chosen() == "}"
    browser.press("Home")
    assert chosen() == "import weights;"
    browser.press("Escape")
    assert not chosen() and not browser.texts(".lit")

    browser.press(*["Tab"] * 5)  # to the outline, and on to its fourth link
    assert not is_in_view("#kernel-4")
    browser.press("Enter")
    assert is_in_view("#kernel-4")


def look(scheme, width):
    browser.prefer(scheme)
    browser.resize(width, 800)
    browser.click('[id="0:4"]')
    assert browser.value("document.documentElement.scrollWidth") == width
    assert (luminance(browser.value("getComputedStyle(document.body).backgroundColor")) < 0.1) == (scheme == "dark")
    for colours in {tuple(pair) for pair in browser.value(COLOURS)}:
        darker, lighter = sorted(map(luminance, colours))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, colours  # what WCAG asks of text
    browser.save_picture(folder / f"{scheme}.png")


def assert_quiet():
    assert len(browser.seen("Network.requestWillBeSent")) == 1 and not browser.seen("Runtime.exceptionThrown")


with Browser() as browser:
    browser.open(folder / "amdgcn.html")
    use_mouse("v_exp_f32", "v_max")
    assert_quiet()
    browser.open(folder / "ptx.html")
    use_keyboard()
    use_mouse("ex2.approx", "max.NaN.f32")
    look("light", 1400)
    look("dark", 500)
    assert_quiet()
