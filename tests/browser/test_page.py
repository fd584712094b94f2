"""The report's page, as a person uses it in Chromium."""
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from tests.command.case import FILL, CommandCase
from tests.command.test_report import BRANCHY, RUN_BRANCHY, crowded

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--window-size=1400,800"]
CURSOR = '.list:focus [aria-selected="true"]'


class Page(CommandCase):
    browser: webdriver.Chrome

    @classmethod
    def setUpClass(cls) -> None:
        options = webdriver.ChromeOptions()
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        driver = shutil.which("chromedriver")
        if not driver:
            raise FileNotFoundError("chromedriver")
        cls.browser = webdriver.Chrome(service=Service(driver), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, words: str, *more: str) -> None:
        self.cruller(f"report -o page.html {words}", *more)
        self.browser.get((self.folder / "page.html").as_uri())

    def press(self, *keys: str) -> None:
        ActionChains(self.browser).send_keys(*keys).perform()

    def texts(self, selector: str) -> list[str]:
        return list(self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)",
            selector))

    def text(self, selector: str) -> str:
        only, = self.texts(selector)
        return only

    def test_source_and_code_are_linked_both_ways(self) -> None:
        self.write("branchy.cl", BRANCHY)
        self.open("branchy.cl -d skl,dg2")
        self.press(Keys.HOME, Keys.DOWN * 5)
        self.assertIn("sum += in[id]", self.text(CURSOR))
        for column in 2, 3:
            self.assertEqual(set(self.texts(f"section:nth-child({column}) .linked .place")), {"6"})
        self.press(Keys.RIGHT, "n")
        self.assertEqual(self.text(f"{CURSOR} .place"), "6")
        self.browser.find_element(
            By.XPATH, '//section[2]//*[@role="option"][span[1]="7"]').click()
        self.assertIn("out[id] = sum", self.text(".source .linked"))

    def test_jumps_and_search(self) -> None:
        self.write("branchy.cl", BRANCHY)
        self.open("branchy.cl -d skl")
        self.press(Keys.RIGHT, Keys.HOME, "/", " L", Keys.ENTER, Keys.ESCAPE)
        target = self.text(CURSOR).split()[-1]
        self.press(Keys.ENTER)
        self.assertEqual(self.text(CURSOR), f"{target}:")

    def test_heat_maps(self) -> None:
        self.write("branchy.cl", BRANCHY + FILL)
        self.cruller(RUN_BRANCHY, "skl", "-k", "branchy")
        self.cruller("compile branchy.cl -d skl")
        self.open("branchy.cl branchy.bin --profile counts.jsonl")
        self.assertEqual(self.text('[aria-pressed="true"]'), "Executions")
        self.press("mmh")
        self.assertIn("sum += in[id]", self.text(CURSOR))
        self.assertEqual(self.text(f"{CURSOR} .cell"), "640")
        self.assertEqual(self.texts(".figures div:last-child dd"), ["896", "896"])
        self.browser.find_element(By.XPATH, '//button[.="Lane use"]').click()
        self.assertRegex(self.text(".source .linked .cell"), r"^2[5-9]%$")
        self.press("]")
        self.assertEqual(self.browser.title, "fill: Cruller report")
        self.assertEqual(self.texts("button:disabled"), ["Executions", "Lane use", "Traffic"])

    def test_spills(self) -> None:
        self.write("crowded.cl", crowded(200))
        self.open("crowded.cl -d skl")
        self.press("s")
        self.assertIn("a spill", self.text("#status"))
        self.assertIn("send", self.text(f"{CURSOR}.spill"))

    def test_light_and_dark(self) -> None:
        def is_dark() -> bool:
            body = self.browser.find_element(By.TAG_NAME, "body")
            return int(body.value_of_css_property("background-color")[5:].split(",")[0]) < 128

        self.open("fill.cl -d skl")
        for scheme in "dark", "light":
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
                "features": [{"name": "prefers-color-scheme", "value": scheme}]})
            self.assertEqual(is_dark(), scheme == "dark")
        self.press("t")
        self.assertTrue(is_dark())

    def test_text_stays_text(self) -> None:
        line = FILL.strip() + " // </script><!-- <script><b>bold</b> &amp; é\u2028 %s"
        self.write("<b>&amp;.cl", line)
        self.open("-d skl", "<b>&amp;.cl")
        self.assertEqual(self.text(".source .row .text"), line)
        self.assertEqual(self.text(".source h2 span"), "<b>&amp;.cl")
        self.assertEqual(self.texts(".source b"), [])

    def test_a_huge_kernel(self) -> None:
        body = "".join(f"x = (x ^ y >> 3) * {2 * i + 3} + y; y ^= x + {i};\n" for i in range(6000))
        self.write("huge.cl", "kernel void huge(global uint *p) { uint x = get_global_id(0),"
                   f" y = *p;\n{body}p[x] = y; }}")
        self.open("huge.cl -d skl")
        self.press(Keys.END, Keys.UP, Keys.RIGHT)
        self.assertEqual(self.text(f"{CURSOR} .place"), "6001")
        self.press(Keys.END, Keys.UP)
        self.assertIn("EOT", self.text(CURSOR))
        last = self.browser.find_element(By.CSS_SELECTOR, CURSOR)
        self.assertGreater(int(last.get_attribute("aria-setsize") or 0), 50000)
        self.assertLess(len(self.texts(".row")), 200)
