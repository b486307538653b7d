"""The playground in Chromium, from a server on the loopback address with a copy of Pyodide."""

import json
import re
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import mpmath
import pytest

from refpca.cli import main
from refpca.teaching.playground.views import answer_request

PYODIDE = Path(__file__).parents[2] / "validation/node_modules/pyodide"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MOBASHER = "a\tb\t<img src=x>\n10\t20\t10\n2\t5\t2\n8\t17\t7\n9\t20\t10\n12\t22\t11\n"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The served directory, and a browser."""
    api = pytest.importorskip("playwright.sync_api")
    if not (CHROMIUM and PYODIDE.exists()):
        pytest.skip("needs Chromium, and `npm install` in validation/")
    directory = tmp_path_factory.mktemp("site")
    assert main(["playground", "--output", str(directory), "--pyodide", str(PYODIDE)]) == 0
    handler = partial(QuietHandler, directory=directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, api.sync_playwright() as driver:
        Thread(target=server.serve_forever, daemon=True).start()
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        url = f"http://127.0.0.1:{server.server_port}/"
        yield SimpleNamespace(directory=directory, browser=browser, url=url, expect=api.expect)
        browser.close()
        server.shutdown()


def open_page(site):
    page = site.browser.new_page(viewport={"width": 360, "height": 740})
    page.set_default_timeout(120_000)
    site.expect.set_options(timeout=120_000)
    return page


def read_points(page):
    script = "markers => markers.map(m => [m.getAttribute('cx'), m.getAttribute('cy')])"
    return [list(map(float, x)) for x in page.locator("#points circle").evaluate_all(script)]


def check_plane(site, page):
    """Compare the variances, the first axis and the projections with those from mpmath."""
    x = mpmath.matrix(read_points(page))
    n = x.rows
    z = x - mpmath.ones(n, n) * x / n
    values, vectors = mpmath.eigsy(z.T * z / (n - 1))
    cells = page.locator("#variances td:nth-child(2)")
    site.expect(cells).to_have_text([f"{float(values[k]):.3f}" for k in (1, 0)])
    v = vectors[:, 1]
    expected = x - z + z * v * v.T
    script = "nodes => nodes.flatMap(n => [n.cx.baseVal.value, n.cy.baseVal.value])"
    actual = page.locator(".projection").evaluate_all(script)
    assert actual == pytest.approx(list(map(float, expected)), abs=0.0051)
    axis = page.locator("line.axis1")
    extent = [float(axis.get_attribute(f"{c}2")) - float(axis.get_attribute(f"{c}1")) for c in "xy"]
    expected_extent = [abs(float(4 * mpmath.sqrt(values[1]) * c)) for c in v]
    assert list(map(abs, extent)) == pytest.approx(expected_extent, abs=0.0101)


def check_solution(site, page, number):
    """Wait for the number, then check the figures, the links and the page's width."""
    site.expect(page.locator("#solution")).to_contain_text(number)
    assert page.locator("#solution figure svg").count() > 0
    script = "links => links.map(a => [a.getAttribute('href'), a.textContent])"
    links = page.locator("#solution a").evaluate_all(script)
    assert len(links) >= 3
    for target, function_name in links:
        path, anchor = target.split("#")
        source = (site.directory / path).read_text("utf-8")
        assert re.search(rf'id="{anchor}"> *def {function_name}\(', source)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_student_uses_every_part_on_a_phone(site):
    page, requests, errors = open_page(site), [], []
    page.context.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", errors.append)
    page.goto(site.url)
    site.expect(page.locator("#stage")).to_contain_text("Loading")
    check_plane(site, page)
    assert page.locator("#loading").is_hidden()
    loaded_count = len(requests)
    assert loaded_count > 5
    assert all(url.startswith((site.url, "data:")) for url in requests)

    page.keyboard.press("Tab")
    page.keyboard.press("ArrowUp")
    assert read_points(page)[0] == [1, 2.2]
    check_plane(site, page)
    markers = page.locator("#points circle")
    markers.nth(5).drag_to(markers.nth(1))
    assert read_points(page)[5] == pytest.approx([3, 5], abs=0.11)
    check_plane(site, page)
    page.click("#add")
    assert len(read_points(page)) == 7
    check_plane(site, page)
    variance = page.locator("#variances td").nth(1).inner_text()
    page.click("#explain-points")
    check_solution(site, page, variance[:-2])

    page.fill("#text", "a,b\n1,2\n3,4\n5,6 kg\n7,9\n")
    page.click("form button")
    site.expect(page.locator("#error")).to_contain_text("line 4, column 2")
    assert page.locator("#solution").inner_text() == ""
    page.fill("#text", MOBASHER)
    for solver in "charpoly", "jacobi", "svd":
        page.select_option("[name=solver]", solver)
        page.click("form button")
        check_solution(site, page, "73.718")
    assert page.locator("#error").inner_text() == ""
    assert "<img src=x>" in page.locator("#solution").inner_text()
    assert page.locator("#solution img").count() == 0

    for lecture, number in ("diamantidis", "3.93494"), ("mobasher", "73.718"), ("menke", "26.565"):
        page.click(f"[data-lecture={lecture}]")
        check_solution(site, page, number)
    assert errors == []
    assert [url for url in requests[loaded_count:] if not url.startswith("data:")] == []


def test_a_failure_to_load_is_reported(site):
    page = open_page(site)
    page.context.route("**/pyodide.mjs", lambda route: route.fulfill(status=404))
    page.goto(site.url)
    site.expect(page.locator("#stage")).to_contain_text("could not be loaded")


def test_without_a_copy_the_page_names_the_tested_release(refpca_command):
    refpca_command("playground", "--output", "site")
    version = re.search(r"https://\S+/v([\d.]+)/full/", Path("site/worker.js").read_text("utf-8"))
    manifest = json.loads((PYODIDE.parents[1] / "package.json").read_text())
    assert manifest["dependencies"]["pyodide"] == f"^{version[1]}"
    assert not Path("site/pyodide").exists()
    result = refpca_command("playground", "--output", "new", "--pyodide", "site", status=2)
    assert "site has no pyodide.mjs" in result.err
    assert not Path("new").exists()


@pytest.mark.parametrize(
    ("text", "kind", "key", "expected"),
    [
        ("5 2\n2 2", "covariance", "html", "0.894427"),  # 2 / √5
        ("1,2\n3,6\n2,4", "mixtures", "html", "0.447214"),  # 1 / √5
        ("1,2\n1,2\n1,2", "samples", "html", "Figures"),
        ("x\n1\n3", "samples", "html", "Figures"),
        ("1 2\n2 1", "covariance", "error", "not positive semidefinite"),
        ("", "samples", "error", "The table"),
        ("1e200,1\n-1e200,2", "samples", "error", "too large"),
        ("1," * 12 + "2\n" + "2," * 12 + "1", "samples", "error", "12"),
    ],
)
def test_each_kind_of_table_gives_a_solution_or_a_message(text, kind, key, expected):
    request = {"text": text, "kind": kind, "solver": "charpoly", "scale": False, "ddof": 1}
    assert expected in json.loads(answer_request(json.dumps({"view": "table", **request})))[key]


def test_coincident_points_have_no_shares():
    reply = json.loads(answer_request('{"view": "plane", "points": [[1, 1], [1, 1]]}'))
    assert "<td>0.000</td><td>-</td>" in reply["html"]
