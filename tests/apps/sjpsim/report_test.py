"""The report, opened and clicked through in Chromium."""

import suite
from browser import Browser
from sjpsim import Test, text

MARKUP = "</script><img/src=x/onerror=document.title='hit'>"
CANVAS = "document.getElementById('{}').toDataURL()"


class Report(Test):
    def open(self, *arguments):
        self.path = self.folder / "report.html"
        self.printed = text(*arguments, "--report", self.path)
        self.page = self.enterContext(Browser())
        self.page.open(self.path.as_uri())
        return self.page

    def tearDown(self):
        self.assertEqual((self.page.errors, self.page.outside_requests), ([], []))

    def sections(self):
        return self.page.evaluate("[...document.querySelectorAll('section:not([hidden])')].map(it => it.id)")

    def assert_redraws(self, canvas, action):
        before = self.page.evaluate(CANVAS.format(canvas))
        action()
        self.assertTrue(self.page.evaluate(CANVAS.format(canvas)) != before, canvas)

    def test_a_comparison_can_be_clicked_through(self):
        page = self.open("--workload", "slim-fat", "--jobs", 1500, "--load", 4, "--seeds", 2,
                         "--placement", "static,open,sjp,pooled")
        self.assertEqual(self.sections(), "verdict side-by-side waits capacity winners nodes limits inputs".split())
        self.assertEqual(page.text("#sentences").split(), self.printed.split("\n\n")[-1].split())
        self.assertIn("synthetic", page.text("#caveats"))
        self.assertIn("--placement static,open,sjp,pooled", page.text("#command"))
        self.assertTrue(page.evaluate("""Object.values(Chart.instances).every(({options: {scales, indexAxis}}) =>
            scales.x.title.text && (scales.y.title.text || indexAxis == 'y'))"""))

        self.assert_redraws("width-chart", lambda: page.set_value("#winners-baseline", "1"))
        for button in ("#zoom-in", "#earlier", "#later", "#zoom-out"):
            self.assert_redraws("timeline", lambda: page.click(button))
        self.assert_redraws("timeline", lambda: page.set_value("#timeline-resource", "memory"))
        self.assert_redraws("wait-chart", lambda: page.set_theme("dark"))

        for step, share in (("mousePressed", 0.3), ("mouseReleased", 0.5)):
            at = page.point_at("#timeline", share, share)
            page.call("Input.dispatchMouseEvent", type=step, button="left", clickCount=1, **at)
        view = page.evaluate("report.timeline.view")
        self.assertTrue(view["from"] > 0 and 1 < view["bottom"] - view["top"] < 8, view)
        self.assertRegex(page.text("#timeline-pointer"), r"node\d\d .* of \d+ CPUs allocated")
        self.assert_redraws("timeline", lambda: page.click("#zoom-reset"))
        self.assert_redraws("timeline", lambda: page.set_value("#timeline-run", "3"))

    def test_a_long_sweep_on_a_large_machine_has_its_curve_and_stays_small(self):
        page = self.open("--jobs", 60, "--nodes", 2000, "--sweep", "jobsize", "--sweep", "age=0,1,2")
        self.assertIn("trade-off", self.sections())
        self.assert_redraws("trade-off-chart", lambda: page.set_value("#trade-off-metric", "p99_wait_s"))
        self.assertLess(self.path.stat().st_size, 5_000_000)

    def test_one_run_in_which_nothing_can_run(self):
        page = self.open("--jobs", 5, "--nodes", 1, "--cpus", 1)
        self.assertIn("No job can run", page.text("#sentences"))
        self.assertIn("5 jobs unschedulable", page.text("#warnings"))

    def test_markup_in_a_name_stays_text(self):
        header = "JobID|JobName|Account|Submit|Elapsed|Timelimit|NNodes|ReqCPUS|ReqTRES\n"
        trace = self.write("<i>trace", header + "".join(
            f"{n}|{MARKUP}|{MARKUP}|2024-01-01T00:00:00|00:10:00|00:20:00|1|8|cpu=8\n" for n in (1, 2)))
        page = self.open("--sacct", trace, "--nodes", 1, "--compare-backfill")
        self.assertEqual(page.evaluate("Chart.getChart('account-chart').data.datasets[0].data[0].name"), MARKUP)
        self.assertIn("<i>trace", page.text("#headline"))
        self.assertEqual(page.evaluate("[document.title, document.querySelectorAll('img, i').length]"),
                         ["sjpsim report", 0])


suite.main()
