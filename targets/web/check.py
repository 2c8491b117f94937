"""Uses the playground in headless Chromium as a visitor would: by typing and clicking.

SITE names the built site. Screenshots, and the types that the calculator printed, go in RESULTS.
"""

import functools
import http.server
import os
import re
import shutil
import threading
import unittest
from collections import Counter
from pathlib import Path

from playwright.sync_api import Locator, expect, sync_playwright

RESULTS = Path(os.environ["RESULTS"])
MARKUP = '<img src=x onerror="document.title=1">&amp;"\\'
# Keeps Chromium from calling its maker's services.
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


class Files(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Section:
    """One demo on the page."""

    def __init__(self, page, name):
        self.root = page.locator(f"#{name}")

    def click(self, button):
        self.root.get_by_role("button", name=button, exact=True).click()

    def send(self, key, button):
        self.root.get_by_role("textbox").fill(key)
        self.click(button)

    def text(self, selector):
        return self.root.locator(selector).text_content()

    def texts(self, selector):
        return self.root.locator(selector).all_text_contents()

    def numbers(self, selector):
        found = re.findall(r"\d[\d,]*", " ".join(self.texts(selector)))
        return [int(digits.replace(",", "")) for digits in found]

    def seats(self):
        """The bucket that each of the cuckoo filter's keys is drawn in."""
        return {
            key: index
            for index in range(8)
            for key in self.texts(f".bucket:nth-child({index + 1}) bdi")
        }


class Playground(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        files = functools.partial(Files, directory=os.environ["SITE"])
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), files)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cls.addClassCleanup(server.server_close)
        cls.addClassCleanup(server.shutdown)
        cls.address = f"http://127.0.0.1:{server.server_port}/"
        driver = cls.enterClassContext(sync_playwright())
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        cls.addClassCleanup(browser.close)
        cls.context = browser.new_context(
            viewport={"width": 1280, "height": 900},
            permissions=["clipboard-read", "clipboard-write"],
        )

    def setUp(self):
        self.page = self.context.new_page()
        self.addCleanup(self.page.close)
        self.faults = []
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("console", lambda line: line.type == "error" and self.faults.append(line.text))
        self.page.goto(self.address)
        self.page.wait_for_selector("#loading", state="detached")
        self.hll, self.count_min, self.bloom, self.cuckoo, self.sizing = (
            Section(self.page, name) for name in ["hll", "count-min", "bloom", "cuckoo", "sizing"]
        )

    def tearDown(self):
        self.assertEqual(self.faults, [])

    def calculate(self, question, **fields):
        self.sizing.root.get_by_role("combobox").select_option(question)
        for name, value in fields.items():
            field = self.sizing.root.locator(f"[name={name}]")
            field.clear()
            field.press_sequentially(value)
        return self.sizing.texts(".choice code")

    def test_a_typed_key_moves_the_register_that_its_bits_name(self):
        self.hll.click("Clear")
        expected = [0] * 64
        for key in ["bob", "carol", "naïve 🦀", "bob"]:
            self.hll.root.get_by_role("textbox").fill("")
            self.hll.root.get_by_role("textbox").press_sequentially(key)
            self.page.keyboard.press("Enter")
            run, index = self.hll.texts(".bits mark")
            self.assertRegex(run, "^0*1$")
            register = int(index, 2)
            expected[register] = max(expected[register], len(run))
            self.assertEqual(self.hll.numbers(".cell b"), expected)
            self.assertEqual(self.hll.numbers(".cell.chosen small"), [register])
        self.assertIn("never counts twice", self.hll.text(".story"))
        self.assertEqual(self.hll.text(".estimate"), "3")

    def test_the_true_count_and_the_error_stay_hidden_until_revealed(self):
        for _ in range(3):
            self.hll.click("Add 100 random keys")
        self.assertEqual(self.hll.text(".truth"), "")
        expect(self.hll.root.locator("polyline")).to_have_count(0)
        self.hll.click("Reveal")
        self.assertEqual(self.hll.text(".truth"), "301")
        self.hll.click("Add 10,000")
        [estimate], [lower, upper] = self.hll.numbers(".estimate"), self.hll.numbers(".bounds")
        self.assertEqual(self.hll.text(".truth"), "10,301")
        self.assertTrue(lower < estimate < upper)
        # The keys differ on each run, so this allows many standard errors.
        self.assertTrue(10301 / 3 < estimate < 10301 * 3)
        error = float(self.hll.text(".error").rstrip("%"))
        self.assertAlmostEqual(error, 100 * (estimate / 10301 - 1), delta=0.051)
        points = self.hll.root.locator("polyline").get_attribute("points")
        self.assertGreater(len(points.split()), 200)
        self.hll.click("Clear")
        self.assertEqual(self.hll.numbers(".estimate, .truth"), [0, 0])

    def test_count_min_reads_the_least_of_its_lit_counters(self):
        demo = self.count_min
        self.assertIn("collides in every row", demo.text(".story"))
        expect(demo.root.locator(".cell.shared")).to_have_count(3)
        for chip in demo.root.locator(".chip").all():
            key = chip.get_attribute("title")
            demo.root.get_by_title(key).click()
            estimate, truth = demo.numbers(".chip.lit span")
            lit = demo.numbers(".cell.lit b")
            self.assertEqual((len(lit), min(lit)), (3, estimate))
            self.assertEqual(set(demo.numbers(".cell.chosen b")), {estimate})
            for row, counter in zip(demo.texts(".story li"), lit):
                others = sum(map(int, re.findall(r"(\d+) from", row)))
                self.assertEqual(truth + others, counter, row)
        demo.click("Clear")
        for _ in range(2):
            demo.send("/index.html", "Add")
        self.assertEqual(sum(demo.numbers(".cell b")), 6)
        self.assertIn("reads 2, which is exact", demo.text(".story"))

    def test_bloom_finds_a_key_that_was_never_inserted(self):
        demo = self.bloom
        demo.click("Find a false positive")
        stranger = demo.text(".verdict .key")
        self.assertNotIn(stranger, demo.texts(".chip"))
        self.assertEqual(set(demo.numbers(".cell.lit b")), {1})
        demo.send(stranger, "Look up")
        self.assertIn("False positive", demo.text(".verdict"))
        demo.click("Clear")
        demo.click("Find a false positive")
        self.assertIn("no key can be a false positive", demo.text(".story"))
        demo.send(stranger, "Look up")
        self.assertIn("certainly not", demo.text(".verdict"))
        demo.click("Insert")
        self.assertIn("is found", demo.text(".verdict"))
        self.assertEqual(demo.numbers(".cell.set small"), demo.numbers(".cell.lit small"))

    def test_cuckoo_displaces_refuses_and_removes(self):
        demo = self.cuckoo
        demo.click("Fill until a key is displaced")
        newcomer = demo.text(".verdict .key")
        move = re.fullmatch(r"(\w+) moved from bucket (\d) to bucket (\d).*", demo.texts(".story li")[1])
        self.assertIn(move[1], demo.texts(".slot.moved bdi"))
        seats = demo.seats()
        self.assertEqual((seats[newcomer], seats[move[1]]), (int(move[2]), int(move[3])))

        demo.root.get_by_title(newcomer, exact=True).click()
        demo.click("Remove")
        del seats[newcomer]
        self.assertEqual(demo.seats(), seats)
        demo.click("Look up")
        self.assertIn("certainly not", demo.text(".verdict"))
        demo.send(move[1], "Look up")
        self.assertIn(f"found in bucket {move[3]}", demo.text(".verdict"))

        for _ in range(32):
            demo.click("Fill until a key is displaced")
            if "refused" in demo.text(".verdict"):
                break
        seats = demo.seats()
        demo.send(demo.text(".verdict .key"), "Insert")
        self.assertIn("refused", demo.text(".verdict"))
        self.assertEqual(demo.seats(), seats)
        self.assertEqual(demo.numbers(".load"), [len(seats), 32])

    def test_cuckoo_reports_a_move_only_when_a_fingerprint_moved(self):
        demo = self.cuckoo

        def prints():
            return [Counter(demo.texts(f".bucket:nth-child({n}) b")) for n in range(1, 9)]

        # `date` has the fingerprint and the buckets of a resident, as a repeat has.
        for key in ["date", "ant", "ant", "bee", "date", "cat", "cat"]:
            before = prints()
            demo.send(key, "Insert")
            changed = [index for index, now in enumerate(prints()) if now != before[index]]
            self.assertEqual("displacement" in demo.text(".verdict"), len(changed) > 1, key)
            self.assertEqual(demo.text(".story").count("moved from"), len(changed) - 1, key)
            self.assertIn(int(re.search(r"into bucket (\d)", demo.text(".verdict"))[1]), changed)

    def test_cuckoo_says_why_a_removed_key_is_still_found(self):
        demo = self.cuckoo
        demo.send("date", "Insert")
        demo.click("Remove")
        self.assertIn("still found, as a false positive", demo.text(".verdict"))
        self.assertIn("cannot tell it from", demo.text(".story"))

        demo.click("Clear")
        for _ in range(2):
            demo.send("pear", "Insert")
        self.assertIn("as copy 2", demo.text(".verdict"))
        demo.click("Look up")
        self.assertIn("holds 2 copies", demo.text(".story"))
        demo.click("Remove")
        self.assertIn("One copy of pear is removed. It is still found", demo.text(".verdict"))
        demo.click("Remove")
        demo.click("Look up")
        self.assertIn("certainly not", demo.text(".verdict"))
        for _ in range(9):
            demo.click("Insert")
        self.assertIn("its own copies fill", demo.text(".verdict"))

    def test_a_second_enter_repeats_the_same_action(self):
        for demo, button in [
            (self.count_min, "Look up"),
            (self.bloom, "Look up"),
            (self.cuckoo, "Look up"),
            (self.cuckoo, "Remove"),
        ]:
            for press in [Locator.click, lambda found: found.press("Enter")]:
                demo.root.get_by_role("textbox").fill("pear")
                press(demo.root.get_by_role("button", name=button, exact=True))
                once = demo.text(".view"), demo.text(".story")
                self.page.keyboard.press("Enter")
                self.assertEqual((demo.text(".view"), demo.text(".story")), once)

    def test_keys_that_differ_look_different(self):
        shown = {
            "apple": "apple",
            "apple ": "apple␣",
            " apple": "␣apple",
            " ": "␣",
            "a b": "a b",
            "a  b": "a␣␣b",
            "a\u00a0b": "aU+00A0b",
            "app\u200ble": "appU+200Ble",
            "caf\u00e9": "café",
            "cafe\u0301": "cafeU+0301",
            "👩\u200d💻": "👩\u200d💻",
        }
        demos = {self.hll: "Insert", self.count_min: "Add", self.bloom: "Insert", self.cuckoo: "Insert"}
        for demo, button in demos.items():
            demo.click("Clear")
            for key, name in shown.items():
                demo.send(key, button)
                self.assertEqual(demo.text(".verdict .key"), name)
            if demo is not self.hll:
                self.assertCountEqual(demo.texts(".view bdi"), shown.values())
        self.bloom.root.get_by_title("apple␣").click()
        expect(self.bloom.root.get_by_role("textbox")).to_have_value("apple ")

    def test_the_calculator_reads_numbers_as_people_type_them(self):
        half = self.calculate("distinct", error="0.5")
        self.assertEqual(half[0], "HyperLogLog<65536>")
        for error in ["0,5", ",5", " 0,5 %", "5e-1"]:
            self.assertEqual(self.calculate("distinct", error=error), half, error)
        for plain, forms in {
            "1000000": ["1.000.000", "1,000,000", "1 000 000", "1'000'000", "1_000_000", "1e6"],
            "1500": ["1.500", "1,500", "1,5e3"],
        }.items():
            expected = self.calculate("membership", keys=plain)
            self.assertEqual(len(expected), 3)
            for keys in forms:
                self.assertEqual(self.calculate("membership", keys=keys), expected, keys)
        for keys in ["1,5", "10,00", "1.000,000", "1.00.000", "0.500", "1M", "inf"]:
            self.assertEqual(self.calculate("membership", keys=keys), [], keys)
            self.assertIn("whole number", self.sizing.text(".problem"))

    def test_the_calculator_prints_types_and_names_bad_input(self):
        form, printed = self.sizing.root, []

        def ask(question, **fields):
            types = self.calculate(question, **fields)
            printed.extend(zip(types, self.sizing.numbers(".bytes"), strict=True))
            return types

        self.assertEqual(ask("distinct", error="2.3"), ["HyperLogLog<2048>", "ExaLogLog<256>"])
        form.get_by_role("button", name="Copy").last.click()
        expect(form.get_by_role("button", name="Copied")).to_be_visible()
        self.assertEqual(self.page.evaluate("navigator.clipboard.readText()"), "ExaLogLog<256>")
        self.assertEqual(ask("frequency", overcount="0.1", failure="1"), ["CountMin<2719, 5>"])
        self.assertEqual(ask("membership", keys="10000", rate="1")[0], "BloomFilter<12064, 7>")
        self.assertEqual(ask("leaders", listed="20"), ["TopK<u64, 24>", "Spread<u64, 24>"])
        self.assertRegex(ask("membership", keys="10000", rate="5")[2], r"^CuckooFilter<\d+, u8>$")
        large = ask("membership", keys="10000000", rate="1")
        self.assertRegex(large[0], r"^<HeapBloomFilter>::new\(12\d{6}, 7\)\?$")
        self.assertRegex(ask("membership", rate="5")[2], r"^<HeapCuckooFilter<u8>>::new")
        ask("distinct", error="0.1")
        ask("frequency", overcount="0.001")
        ask("leaders", listed="5000")
        ask("distinct", error="99")
        ask("membership", keys="1", rate="0.001")

        for error in ["", "0", "-1", "100"]:
            self.assertEqual(ask("distinct", error=error), [])
            self.assertIn("The error must be", self.sizing.text(".problem"))
        self.assertEqual(ask("membership", keys="1.5"), [])
        self.assertIn("whole number", self.sizing.text(".problem"))
        self.assertEqual(ask("membership", keys="1e30") + ask("leaders", listed="1e12"), [])
        self.assertIn("large enough", self.sizing.text(".choices"))

        checks = []
        for rust, size in printed:
            self.assertEqual("Heap" in rust, size > 256 * 1024, rust)
            if "Heap" in rust:
                checks.append(f"const _: fn() -> Result<()> = || Ok(drop({rust}));\n")
            else:
                checks.append(f"const _: () = assert!(size_of_val(&<{rust}>::new()) == {size});\n")
        (RESULTS / "printed.rs").write_text("use sketchlet::*;\n" + "".join(checks))

    def test_typed_text_is_shown_as_text_and_fits_a_phone(self):
        self.page.set_viewport_size({"width": 320, "height": 700})
        demos = {self.hll: "Insert", self.count_min: "Add", self.bloom: "Insert", self.cuckoo: "Insert"}
        for demo, button in demos.items():
            for key in [MARKUP, "x" * 500]:
                demo.send(key, button)
                self.assertEqual(demo.text(".verdict .key"), key)
        self.bloom.root.get_by_title(MARKUP).click()
        self.assertEqual(self.bloom.text(".verdict .key"), MARKUP)
        expect(self.page.locator("img")).to_have_count(0)
        self.assertEqual(self.page.evaluate("document.documentElement.scrollWidth"), 320)

    def test_a_missing_module_is_reported(self):
        self.page.route("**/*.wasm", lambda route: route.fulfill(status=404))
        self.page.reload()
        expect(self.page.get_by_role("alert")).to_contain_text("playground.wasm gave status 404")
        expect(self.page.locator("main")).to_be_hidden()
        self.faults.clear()

    def test_no_width_scrolls_sideways(self):
        self.page.screenshot(path=RESULTS / "start.png", full_page=True)
        for button in ["Add 10,000", "Reveal"]:
            self.hll.click(button)
        self.hll.send("heron", "Insert")
        self.bloom.click("Find a false positive")
        self.cuckoo.click("Fill until a key is displaced")
        for key in ["apple", "apple ", "apple "]:
            self.count_min.send(key, "Add")
        self.calculate("membership", keys="10.000.000")
        for name, width, scheme in [("desktop", 1280, "light"), ("tablet", 920, "dark"), ("phone", 375, "light")]:
            self.page.set_viewport_size({"width": width, "height": 900})
            self.page.emulate_media(color_scheme=scheme)
            self.page.screenshot(path=RESULTS / f"{name}.png", full_page=True)
            self.assertEqual(self.page.evaluate("document.documentElement.scrollWidth"), width)


if __name__ == "__main__":
    unittest.main(verbosity=2)
