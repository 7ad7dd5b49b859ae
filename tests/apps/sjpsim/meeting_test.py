"""The report of `advise` as a manager meets it: on a laptop, on a telephone and on paper."""
import random
import subprocess

import suite
from browser import Browser
from sjpsim import text
from small_site import LIMITS, Replay, job

NODES = "NodeName=n[1-4] CPUs=8 RealMemory=32000\nPartitionName=main Nodes=ALL Default=YES\n"
CAP_COLOUR = bytes.fromhex("d55e00")


def day_of_jobs(day, draw):
    """A capped user's burst, a wide job that comes just after it, and a quiet account's job at night."""
    start = 1440 * day
    return [*(job(start, draw.randint(40, 60), "cpu=1", Account="busy") for _ in range(24)),
            job(start + 10, 20, "cpu=24", NNodes=3, User="wanda", Account="wide"),
            job(start + 1200, 10, "cpu=1", User="quentin", Account=f"quiet{day}")]


def words_of(content):
    return " ".join(content.split())


class Meeting(Replay):
    def setUp(self):
        super().setUp()
        draw = random.Random(1)
        self.replay(NODES + LIMITS, [one for day in range(16) for one in day_of_jobs(day, draw)],
                    qos="Name|MaxJobsPU\nnormal|2\n")
        text("advise", "--site", self.folder, "--report", self.folder / "report.html")
        self.page = self.enterContext(Browser(1280, 800))
        self.page.open((self.folder / "report.html").as_uri())

    def tearDown(self):
        self.assertEqual((self.page.errors, self.page.outside_requests), ([], []))

    def style(self, selector, name):
        return self.page.evaluate(f"getComputedStyle(document.querySelector('{selector}')).{name}")

    def test_the_first_screen_has_the_cause_the_cure_and_how_far_to_trust_them(self):
        page = self.page
        self.assertLess(page.evaluate("document.getElementById('summary').getBoundingClientRect().bottom"), 800)
        self.assertIn("cap", page.text("#cause-sentences"))
        for name in ("color", "fontSize"):
            self.assertEqual(self.style("#fit", name), self.style("body", name))
        self.assertEqual(page.text().count(page.text("#cure .lead").rstrip(".")), 1)
        terms = page.evaluate("[...document.querySelectorAll('#first-words dt')].map(it => it.innerText)")
        self.assertLessEqual({"QOS", "Cap", "Replica"}, set(terms))
        self.assertNotIn("Makespan", terms)
        self.assertRegex(page.text("#cure"), r"save [\d,]+ hours")
        self.assertRegex(page.text("#answers"), r"A cap \(\d+%\)\. (The advice above|\".*\") is its best cure")
        self.assertNotRegex(page.text(), r"docs/|undefined|\bnull\b|NaN")
        self.assertIn("The way back", page.text("#advised"))

    def test_the_table_marks_as_many_losers_as_the_summary_counts(self):
        losers = self.page.evaluate("[...document.querySelectorAll('#account-changes td.worse')]"
                                    ".map(it => it.parentElement.cells[0].innerText)")
        self.assertEqual(losers, ["wide"])
        self.assertIn("1 of 18 accounts", self.page.text("#cure"))

    def test_the_copy_button_copies_the_lines_alone(self):
        page = self.page
        page.click("#advised .to-paste button")
        self.assertEqual(page.text("#advised .to-paste button"), "Copied")
        page.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
        page.call("Input.dispatchKeyEvent", type="keyDown", commands=["paste"])
        self.assertEqual(page.evaluate("document.activeElement.value"), page.text("#advised pre"))

    def test_a_telephone_cuts_nothing(self):
        self.page.resize(390, 800)
        self.page.evaluate("for (const it of document.querySelectorAll('details')) it.open = true")
        self.page.wait_for("[...document.querySelectorAll('canvas')].every(it => it.offsetWidth < 390)")
        self.assertEqual(self.page.cut_off(), [])

    def test_the_first_printed_page_will_do_and_the_rest_lose_nothing(self):
        page, pdf = self.page, self.folder / "report.pdf"
        page.set_theme("dark")
        page.evaluate("""addEventListener('beforeprint', () => {
            window.tooLarge = [...document.querySelectorAll('canvas')].filter(it =>
                it.offsetWidth > it.parentElement.offsetWidth + 1 || it.offsetHeight > it.parentElement.offsetHeight + 1
                || it.getBoundingClientRect().right > document.body.getBoundingClientRect().right + 1).length })""")
        on_screen = page.text()
        page.print_pdf(pdf)
        self.assertEqual((page.evaluate("tooLarge"), page.text()), (0, on_screen))

        pages = subprocess.check_output(["pdftotext", "-raw", pdf, "-"], text=True).split("\f")[:-1]
        for selector in ("#cause-sentences .lead", "#cure .lead", "#fit", "#first-words div:last-child dd"):
            self.assertIn(words_of(page.text(selector)), words_of(pages[0]))
        printed = words_of(" ".join(pages))
        for lines in page.evaluate("[...document.querySelectorAll('#advice pre')].map(it => it.textContent)"):
            self.assertIn(words_of(lines)[:40], printed)
        self.assertIn("16 accounts with little or no change", printed)
        self.assertNotRegex(printed.partition("Who gains")[2], "quiet|Copy|Zoom")
        self.assertLessEqual(len(pages), 8)

        # Above the charts, only the cause's bar is so long a stretch of its colour.
        top = subprocess.check_output(["pdftoppm", "-l", "1", "-r", "96", "-H", "500", pdf])
        self.assertTrue(CAP_COLOUR * 50 in top, "the bar is missing")
        self.assertGreater(top.count(b"\xff"), 0.8 * len(top))


suite.main()
