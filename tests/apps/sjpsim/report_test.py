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

        before = page.text("#width-changes")
        page.set_value("#winners-baseline", "1")
        self.assertNotEqual(page.text("#width-changes"), before)
        for button in ("#zoom-in", "#earlier", "#later", "#zoom-out"):
            self.assert_redraws("timeline", lambda: page.click(button))
        self.assert_redraws("timeline", lambda: page.set_value("#timeline-resource", "memory"))
        self.assert_redraws("wait-chart", lambda: page.set_theme("dark"))

        for step, share in (("mousePressed", 0.3), ("mouseReleased", 0.5)):
            at = page.point_at("#timeline", share, share)
            page.call("Input.dispatchMouseEvent", type=step, button="left", clickCount=1, **at)
        view = page.evaluate("report.timeline.view")
        self.assertTrue(view["from"] > 0 and 1 < view["bottom"] - view["top"] < 8, view)
        self.assertRegex(page.text("#timeline-pointer"), r"node\d\d .* at \d+ Jan \d\d:\d\d: .* of \d+ CPUs allocated")
        self.assertRegex(page.evaluate("report.timeline.chart.scales.x.ticks[0].label"), r"^\d+ Jan( \d\d:\d\d)?$")

        page.call("Input.dispatchMouseEvent", type="mousePressed", button="left", **page.point_at("#timeline", 0.3))
        page.evaluate("report.timeline.paint = () => console.error('a drag paints the cells again')")
        at = page.point_at("#timeline", 0.6, 0.8)
        self.assertGreater(page.evaluate("document.getElementById('timeline-selection').offsetWidth"), 100)
        page.evaluate("delete report.timeline.paint")
        page.call("Input.dispatchMouseEvent", type="mouseReleased", button="left", **at)
        self.assert_redraws("timeline", lambda: page.click("#zoom-reset"))
        self.assert_redraws("timeline", lambda: page.set_value("#timeline-run", "3"))

    def test_a_long_sweep_on_a_large_machine_has_its_curve_and_stays_small(self):
        page = self.open("--jobs", 60, "--nodes", 2000, "--sweep", "jobsize", "--sweep", "age=0,1,2")
        self.assertIn("trade-off", self.sections())
        self.assert_redraws("trade-off-chart", lambda: page.set_value("#trade-off-metric", "p99_wait_s"))
        self.assertLess(self.path.stat().st_size, 5_000_000)
        self.assertIn("first 8 of the 12 runs", page.text("#waits"))
        bars = "Chart.getChart(document.querySelector('#key-figures canvas')).data.labels.length"
        self.assertEqual(page.evaluate(bars), 12)

    def test_a_sweep_keeps_every_column_and_label_in_sight(self):
        page = self.open("--jobs", 60, "--compare-backfill", "--sweep", "age", "--seeds", 2)
        page.resize(900, 900)
        self.assertEqual(page.evaluate("document.querySelectorAll('#table thead th:not(:first-child)').length"), 8)
        self.assertTrue(page.evaluate("(it => it.scrollWidth <= it.clientWidth)(document.getElementById('table'))"))
        tags = "Chart.getChart('trade-off-chart').data.datasets.map(it => it.data.map(at => at.tag))"
        self.assertEqual(page.evaluate(tags), [["0", "1000", "10000", "100000"]] * 2)
        self.assertIn("PriorityWeightAge=100000 backfill off", page.evaluate(
            "Chart.getChart('wait-chart').data.datasets.map(it => it.label)"))
        for remark in ("too few replicas", "no change"):
            self.assertIn(remark, page.text("#table"))
        lines_of_numbers = """[...document.querySelectorAll('#table thead th')].flatMap(it => [...it.childNodes])
            .flatMap(text => [...(text.data ?? '').matchAll(/[0-9]+/g)].map(({index, 0: digits}) => {
                const range = new Range(); range.setStart(text, index); range.setEnd(text, index + digits.length);
                return range.getClientRects().length; }))"""
        for width in range(720, 1280, 20):
            page.resize(width, 900)
            self.assertEqual(page.evaluate(lines_of_numbers), [1] * 8)

    def test_after_back_the_selectors_name_what_is_drawn(self):
        page = self.open("--jobs", 200, "--nodes", 4, "--sweep", "age=0,1000,100000")
        # With this the browser loads the page anew, and puts the old choices into its controls.
        page.evaluate("addEventListener('unload', () => {})")
        page.set_value("#timeline-resource", "memory")
        page.set_value("#timeline-run", "2")
        page.set_value("#winners-baseline", page.evaluate("document.getElementById('winners-run').value"))
        page.open(self.write("elsewhere.html", "<p>Elsewhere").as_uri())
        page.call("Page.navigateToHistoryEntry", entryId=page.call("Page.getNavigationHistory")["entries"][-2]["id"])
        page.wait_for("document.readyState == 'complete' && document.querySelector('#more-words dt')")
        drawn = f"[{CANVAS.format('timeline')}, document.getElementById('winners').innerText]"
        page.cut_off()
        before = page.evaluate(drawn)
        page.evaluate("for (const it of document.querySelectorAll('select')) it.dispatchEvent(new Event('change'))")
        self.assertTrue(page.evaluate(drawn) == before)

    def test_the_top_says_that_the_load_is_scaled_and_the_ticks_have_their_own_years(self):
        trace = self.write("trace", "JobID|Submit|Elapsed|Timelimit|NNodes|ReqTRES\n"
                           "1|2022-12-31T20:00:00|01:00:00|01:00:00|1|cpu=1\n"
                           "2|2023-01-20T00:00:00|01:00:00|01:00:00|1|cpu=1\n")
        page = self.open("--sacct", trace)
        self.assertEqual(page.text("#caveats").count("time-scale"), 0)
        self.assertIn("31 Dec 2022 to 20 Jan 2023", page.text("#headline"))
        title, last = page.evaluate("(({options, ticks}) => [options.title.text, ticks.at(-1).label])"
                                    "(Chart.getChart('queue-chart').scales.x)")
        self.assertEqual((title, last[1]), ("UTC", "2023"))
        page = self.open("--sacct", trace, "--time-scale", 0.8)
        self.assertIn("1.25 times as fast", page.text("#caveats"))

    def test_every_account_is_listed_with_the_worst_loser_first(self):
        header = "JobID|Account|Submit|Elapsed|Timelimit|NNodes|ReqCPUS|ReqTRES\n"
        trace = self.write("trace", header + "".join(
            f"{n}|a{n}|2024-01-01T00:00:00|00:10:00|00:10:00|1|8|cpu=8\n" for n in range(1, 31)))
        page = self.open("--sacct", trace, "--cpus", 8, "--sweep", "nodes=30,1", "--priority", "fifo")
        page.set_value("#winners-run", "1")
        page.set_value("#winners-baseline", "0")
        rows = [row.split("\t") for row in page.text("#account-changes tbody").strip().splitlines()]
        self.assertEqual([row[0] for row in rows], [f"a{n}" for n in range(30, 1, -1)])
        self.assertEqual(page.text("#account-changes summary"), "1 account with little or no change")
        self.assertEqual(rows[0][3], "+4.8 h")

    def test_without_advice_there_are_no_steps(self):
        page = self.open("advise", "--jobs", 20, "--nodes", 200, "--seeds", 2)
        self.assertIn("There is no advice", page.text("#cure .lead"))
        self.assertIn("synthetic", page.text("#fit"))
        self.assertNotRegex(page.text(), r"The steps|undefined|\bnull\b|NaN")

    def test_why_has_the_causes_and_no_advice(self):
        page = self.open("why")
        self.assertEqual((self.sections()[:2], "advice" in self.sections()), (["summary", "causes"], False))
        self.assertTrue(page.evaluate("Chart.getChart('idle-by-cause').data.datasets.length > 1"))

    def test_a_record_leads_with_idle_gpus_and_says_what_it_infers(self):
        self.write("slurm.conf", "GresTypes=gpu\nNodeName=g1 CPUs=8 Gres=gpu:4\nPartitionName=main Nodes=ALL\n")
        self.write("trace.sacct", "JobID|Submit|Start|Elapsed|Timelimit|ReqTRES|NodeList\n" + "".join(
            f"{n}|2024-01-01T00:00:00|2024-01-01T0{n}:00:00|01:00:00|01:00:00|cpu=8,gres/gpu=1|g{n}\n" for n in (1, 2)))
        page = self.open("why", "--site", self.folder)
        self.assertRegex(page.text("#cause-table thead"), "(?s)idle GPUs.*idle CPUs")
        self.assertTrue(page.evaluate("Chart.getChart('idle-gpus-by-cause').data.datasets.length > 0"))
        self.assertIn("NodeName=g2", page.text("#inferred"))
        self.assertIn("as recorded", page.text("#headline"))

    def test_one_run_in_which_nothing_can_run(self):
        page = self.open("--jobs", 5, "--nodes", 1, "--cpus", 1)
        self.assertIn("No job can run", page.text("#sentences"))
        self.assertIn("5 jobs unschedulable", page.text("#warnings"))

    def test_markup_in_a_name_stays_text(self):
        header = "JobID|JobName|Account|Submit|Elapsed|Timelimit|NNodes|ReqCPUS|ReqTRES\n"
        trace = self.write("<i>trace", header + "".join(
            f"{n}|{MARKUP}|{MARKUP}|2024-01-01T00:00:00|00:10:00|00:20:00|1|8|cpu=8\n" for n in (1, 2)))
        page = self.open("--sacct", trace, "--nodes", 1, "--compare-backfill")
        page.click("#account-changes summary")
        self.assertEqual(page.text("#account-changes tbody th"), MARKUP)
        self.assertIn("<i>trace", page.text("#headline"))
        self.assertEqual(page.evaluate("[document.title, document.querySelectorAll('img, i').length]"),
                         ["sjpsim report", 0])
        page = self.open("why", "--sacct", trace, "--nodes", 1)
        self.assertIn(MARKUP, page.evaluate("document.getElementById('cause-groups').textContent"))
        self.assertEqual(page.evaluate("document.querySelectorAll('img, i').length"), 0)


suite.main()
