"""report.html in Chromium."""

import os

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from tests.batch.test_batch_rollout import FLEET, RANGE, UNPINNED, UPGRADE
from tests.batch.world import BROKEN, CLEAN, HOSTED, World
from tests.support import FIXABLE, Project, require

MARKUP = "<img src=x onerror=document.title=1>\"'&amp;"
SCRIPT = "</pre></table><script>document.title=2</script>"
_FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("page"))
    world.repository("org/r10", {"a/main.tf": FIXABLE, "b/main.tf": FIXABLE})
    world.repository("org/r9", HOSTED)
    world.repository("org/broken", BROKEN)
    world.repository("org/clean", CLEAN)
    world.repository(f"org/{MARKUP}", {f"{MARKUP}/main.tf": FIXABLE.replace("  token", f"  # {SCRIPT}\n  token")})
    world.cli("--under", "org", "--out", "out")
    return world.root / "out/report.html"


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = require("chromium", "chromium")
    for flag in [*_FLAGS.split(), "host-resolver-rules=MAP * ~NOTFOUND", *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(require("chromedriver", "chromium-driver"))) as driver:
        driver.set_window_size(1280, 900)
        yield driver


@pytest.fixture
def page(browser, report):
    browser.get(report.as_uri())
    yield browser
    assert browser.get_log("browser") == []


def shown(page, selector):
    return [element for element in page.find_elements(By.CSS_SELECTOR, selector) if element.is_displayed()]


def names(page):
    return [cell.text.removeprefix("org/") for cell in shown(page, "#repositories tbody th")]


def click(page, text):
    next(button for button in shown(page, "button") if button.text == text).click()


def test_totals_and_chart(page):
    assert [card.text.split("\n")[0] for card in shown(page, ".cards li")] == [
        *("1 error", "2 fixable", "1 manual", "0 fixed", "1 clean")
    ]
    fixable, manual = shown(page, ".chart rect")[:2]
    assert fixable.size["width"] == pytest.approx(3 * manual.size["width"], abs=3)
    assert page.execute_script("return performance.getEntriesByType('resource')") == []


def test_what_one_flag_would_fix(page):
    assert [cell.text for cell in shown(page, ".left") if cell.text] == ["--allow hosted-runner"]
    assert shown(page, ".charts section")[1].text.split("\n")[0] == "One flag would fix"


def test_sorting(page):
    assert names(page) == ["broken", MARKUP, "r10", "r9", "clean"]
    click(page, "Repository")
    assert names(page) == [MARKUP, "broken", "clean", "r9", "r10"]
    click(page, "Repository")
    assert names(page) == ["r10", "r9", "clean", "broken", MARKUP]
    click(page, "Fixable")
    assert names(page)[:2] == ["r10", MARKUP]
    assert [(each.text, each.get_attribute("aria-sort")) for each in shown(page, "[aria-sort]")] == [
        ("Fixable", "descending")
    ]


def test_filtering(page):
    status, tag = (Select(page.find_element(By.ID, name)) for name in ("status", "tag"))
    tag.select_by_visible_text("hosted-runner")
    assert names(page) == ["r9"]
    tag.select_by_index(0), status.select_by_visible_text("fixable")
    assert names(page) == [MARKUP, "r10"]
    page.find_element(By.ID, "search").send_keys("B/MAIN.tf")
    assert (names(page), page.find_element(By.ID, "shown").text) == (["r10"], "1 of 5")


def test_findings_and_a_coloured_diff_open_and_stay_text(page):
    assert shown(page, "pre") == []
    click(page, f"org/{MARKUP}")
    [finding], [diff] = shown(page, ".details li"), shown(page, "pre")
    assert finding.text.startswith(f"{MARKUP}/main.tf:9 static-token")
    assert SCRIPT in diff.text
    assert len({shown(page, kind)[0].value_of_css_property("background-color") for kind in (".added", ".removed")}) == 2
    assert (page.title[:19], len(page.find_elements(By.CSS_SELECTOR, "img, script"))) == ("tfrewrite report of", 1)


MISPLACED_TEXT = """
const boxes = [], faults = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
while (walker.nextNode()) {
  const node = walker.currentNode, range = document.createRange();
  if (!node.data.trim() || !node.parentElement.checkVisibility()) continue;
  range.selectNode(node);
  for (const box of range.getClientRects()) boxes.push({ node, box });
}
for (const [index, { node, box }] of boxes.entries()) {
  const cell = (node.parentElement.closest("td, th") ?? document.documentElement).getBoundingClientRect();
  const text = node.data.trim().slice(0, 60);
  // A space at the end of a line may hang over the edge.
  if (box.right > Math.min(cell.right, document.documentElement.clientWidth) + 8) faults.push(`sticks out: ${text}`);
  for (const { node: other, box: its } of boxes.slice(index + 1)) {
    const shared = (low, high) => Math.min(box[high], its[high]) - Math.max(box[low], its[low]);
    if (other !== node && shared("left", "right") > 2 && shared("top", "bottom") > 4) faults.push(`overlaps: ${text}`);
  }
}
return faults;
"""


@pytest.fixture(scope="module")
def long_labels(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("labels"))
    remote = 'module "addons" {\n  source = "git::https://git.example.test/addons.git"\n}\n'
    fleet = FLEET | {"many_reasons" * 8: UNPINNED + RANGE + remote, MARKUP: UNPINNED}
    for name, files in fleet.items():
        Project(world.root / name).write(files)
    world.cli(*fleet, *UPGRADE, "--out", "earlier")
    Project(world.root / "token").write(CLEAN)
    world.cli(*fleet, *UPGRADE, "--out", "out", "--since", "earlier")
    return world.root / "out/report.html"


@pytest.mark.parametrize("width", [360, 768, 1010, 1440])
def test_no_label_overlaps_or_sticks_out(browser, long_labels, width):
    screen = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    try:
        browser.get(long_labels.as_uri())
        assert [it.text.split()[0] for it in shown(browser, "h2")][:4] == [
            "Progress",
            "Findings",
            "Upgrades",
            "Blockers",
        ]
        assert (shown(browser, ".details"), browser.find_elements(By.CSS_SELECTOR, "img")) == ([], [])
        browser.execute_script("document.querySelectorAll('tbody button').forEach(it => it.click()); scrollTo(0, 0)")
        assert browser.execute_script(MISPLACED_TEXT) == []
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
