"""The page of `show --format html`, in Chromium."""

import itertools

import pytest

from support.browser import Browser
from support.compilers import HOST
from support.foreign import Import, fat, macho
from support.hostile import NOT_UTF8, hostile_wheel
from support.wheels import make_wheel

pytestmark = pytest.mark.full

BOX = "e.getBoundingClientRect().toJSON()"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def visit(wheelseal, browser, tmp_path):
    """Opens a wheel's page, which must not fail or ask for anything but itself."""
    page = tmp_path / "page.html"

    def visit(wheel, status=0, **options):
        page.write_text(wheelseal("show", "--format", "html", wheel, status=status).stdout)
        browser.open(page, **options)
        return browser

    yield visit
    assert browser.complaints() == []
    assert browser.requests() == [page.as_uri()]


def overlap(a, b):
    width = min(a["right"], b["right"]) - max(a["left"], b["left"])
    height = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
    return width > 0.5 and height > 0.5


def test_figures_and_findings(visit, rich_wheel):
    page = visit(rich_wheel)
    assert page.each("h1") == ["demo 1.0"]
    figures = page.each("#cards strong")
    assert (figures[0], figures[2]) == ("1 error", f"manylinux_2_26_{HOST.arch}")
    error = page.each(".finding.error", "e.innerText")[0]
    for expected in "error[lib-missing]", "demo/lib/libengine.so", "libabsent.so.3", "Remedy":
        assert expected in error
    assert page.each("#targets .name") == ["sm_80", "sm_90", "compute_90"]


def test_headroom_has_a_card_only_for_a_large_binary(visit, rich_wheel, vast_wheel):
    assert len(visit(rich_wheel).each("#cards strong")) == 3
    assert visit(vast_wheel).each("#cards strong")[3] == "1.50 GiB"


@pytest.mark.parametrize("width", [1280, 280])
def test_a_tag_breaks_only_before_its_architecture(visit, vast_wheel, width):
    page = visit(vast_wheel, width=width)
    lines = """[...e.childNodes].filter((node) => node.data).map((node) => {
        const range = new Range(); range.selectNode(node);
        return range.getClientRects().length })"""
    assert page.each("#cards strong", lines)[2] == [1, 1]


def test_code_is_told_by_its_flags(visit, vast_wheel):
    page = visit(vast_wheel)
    page.click("#parts .bar", "demo/libvast.so")
    assert ".bolt.org.text" in page.each("#parts .blue .name")
    assert ".dynamic" in page.each("#parts .violet .name")


def test_the_treemap_zooms_from_folder_to_gpu_target(visit, rich_wheel):
    page = visit(rich_wheel)
    for step in "lib/", "libengine.so", ".nv_fatbin":
        page.click(".tile", step)
    trail = page.each("#trail button", "e.firstChild.data")
    assert trail == ["The wheel", "demo/", "lib/", "libengine.so", ".nv_fatbin"]
    assert page.each("#parts .name") == ["sm_90", "sm_80", "(headers and padding)", "compute_90"]

    boxes = page.each("#treemap > .tile", BOX)
    areas = [box["width"] * box["height"] for box in boxes]
    assert areas[0] / areas[1] == pytest.approx(2, rel=0.01)
    (whole,) = page.each("#treemap", BOX)
    assert sum(areas) == pytest.approx(whole["width"] * whole["height"], rel=0.01)
    assert not any(overlap(a, b) for a, b in itertools.combinations(boxes, 2))

    page.click("#trail button", "The wheel")
    assert len(page.each("#trail button")) == 1


def test_the_treemap_can_show_compressed_sizes(visit, rich_wheel):
    page = visit(rich_wheel)
    assert page.each("#parts .name")[1] == "data/table.bin"
    page.click("#packed")
    assert "data/table.bin" not in page.each("#parts .name")[:4]


def test_the_graph_has_the_needs_of_every_slice(visit, tmp_path):
    intel = macho("PyInit__core", needs=[Import("/opt/libg.dylib", "g")], machine="x86_64")
    members = {"demo/_core.abi3.so": fat(intel, macho("PyInit__core"))}
    page = visit(make_wheel(tmp_path, members, platform="macosx_10_13_universal2"))
    page.click("#graph g", "demo/_core.abi3.so")
    assert "extension, x86_64, arm64" in page.each("#needs", "e.innerText")[0]
    assert "/opt/libg.dylib on x86_64" in page.each("#needs td")


def test_the_graph_puts_needs_below_their_users_and_explains_them(visit, rich_wheel):
    page = visit(rich_wheel)
    boxes = dict(zip(page.each("#graph title"), page.each("#graph rect", BOX), strict=True))
    tops = [boxes[name]["top"] for name in ("demo/_core.abi3.so", "demo/lib/libengine.so")]
    assert tops[0] < tops[1] < boxes["libabsent.so.3"]["top"]
    assert not any(overlap(a, b) for a, b in itertools.combinations(boxes.values(), 2))
    assert page.each("#graph .red text") == ["libabsent.so.3"]

    page.click("#graph g", "demo/lib/libengine.so")
    rows = page.each("#needs tr", "[...e.cells].map((cell) => cell.textContent)")
    assert ["libgomp.so.1", "demo/lib/libgomp.so.1", "RUNPATH $ORIGIN"] in rows
    assert ["libcudnn.so.9", "from a requirement", "nvidia-cudnn-cu12"] in rows

    assert "libc.so.6" not in page.each("#graph text")
    page.click("#system")
    assert "libc.so.6" in page.each("#graph text")


def test_a_broad_graph_runs_sideways_and_fits(visit, tmp_path):
    members = {}
    for name in (f"_module_with_a_long_name_{i}" for i in range(10)):
        library = HOST.library(f"lib{name}.so")
        members[f"demo/{library.name}"] = library
        members[f"demo/{name}.abi3.so"] = HOST.extension(name, needs=[library], runpath="$ORIGIN")
    page = visit(make_wheel(tmp_path, members))
    (panel,), boxes = page.each("#graph", BOX), page.each("#graph rect", BOX)
    assert len(boxes) == 20
    assert all(panel["left"] < box["left"] and box["right"] < panel["right"] for box in boxes)
    assert not any(overlap(a, b) for a, b in itertools.combinations(boxes, 2))


def test_a_cycle_and_a_crowd_can_be_drawn(visit, tmp_path):
    a = HOST.library("liba.so", needs=[HOST.library("libb.so")], runpath="$ORIGIN")
    b = HOST.library("libb.so", needs=[HOST.library("liba.so")], runpath="$ORIGIN")
    members = {f"demo/m{i}/_core.abi3.so": HOST.extension("_core") for i in range(40)}
    members |= {"demo/liba.so": a, "demo/libb.so": b, "d/" * 1500 + "deep": "x"}
    page = visit(make_wheel(tmp_path, members))
    assert len(page.each("#graph g")) == 3
    assert "and 33 more" in page.each("#graph text")


def test_names_stay_text(visit, tmp_path):
    page = visit(hostile_wheel(tmp_path))
    page.click("#graph g")
    text = page.evaluate("document.querySelector('main').textContent")
    for spelling in (
        "</script><script>window.injected=1</script>",
        r"right\xe2\x80\xaeleft",
        r"\x1b[5m<b>##[x]",
        r"lib\x1b[1m\x0a::error::<img src=x",
        "__proto__/constructor",
        NOT_UTF8,
    ):
        assert spelling in text
    assert page.evaluate("window.injected") is None
    assert page.each("img, b, i") == []
    assert len(page.each("script")) == 2


def test_without_scripts_it_is_the_text_report(visit, wheelseal, tmp_path):
    path = hostile_wheel(tmp_path)
    page = visit(path, scripts=False)
    assert page.each("#plain") == [wheelseal("show", path).stdout]
    assert page.each("main", "e.hidden") == [True]


def test_a_pure_wheel_has_only_sizes(visit, tmp_path):
    page = visit(make_wheel(tmp_path, {"demo/a.py": ""}, python="py3", abi="none", platform="any"))
    assert page.each("section:not([hidden])", "e.id") == ["sizes"]


def test_an_unreadable_wheel_gives_a_page_that_says_so(visit, wheelseal, tmp_path):
    path = tmp_path / "a-1-py3-none-any.whl"
    path.write_text("not an archive")
    error = wheelseal.show(path, status=2)["error"]
    assert error in visit(path, status=2).evaluate("document.body.innerText")


def luminance(colour):
    """As WCAG defines it, for "rgb(r, g, b)"."""
    channels = [int(part) / 255 for part in colour[4:-1].split(",")]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_the_contrast_that_wcag_asks_for(visit, rich_wheel, scheme):
    page = visit(rich_wheel, scheme=scheme)
    ground = "getComputedStyle(e.closest('.tile, .panel, body')).backgroundColor"
    pairs = page.each("body, .tile, .faint, .toned", f"[getComputedStyle(e).color, {ground}]")
    assert (luminance(pairs[0][1]) < 0.5) == (scheme == "dark")
    for pair in pairs:
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair
