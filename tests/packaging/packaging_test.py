"""What cmake --install leaves, and what Prometheus, systemd and bash make of it."""
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import suite
from sjpd import PROGRAMS, Daemon, attempt, demo_that_changed_a_job

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done
    return done


def tool(name):
    return output(HERE / "tool", name).stdout.strip()


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.prefix = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        # A component's own manifest leaves that of a real installation alone.
        output("cmake", "--install", f"{PROGRAMS}/..", "--prefix", cls.prefix, "--component", "Unspecified")

    def test_paths_follow_the_prefix(self):
        example = next(self.prefix.glob("lib*/**/job_submit.lua"))
        self.assertIn(f'"{example.parent}/sjp.lua"', example.read_text())
        self.assertIn(f"ExecStart={self.prefix}/bin/sjpd",
                      (self.prefix / "lib/systemd/system/sjpd.service").read_text())

    def test_it_installs_in_observe_mode(self):
        settings = output(self.prefix / "bin/sjpd", "-c", self.prefix / "share/sjp/sjp.toml", "--print-config")
        self.assertIn('mode = "observe"', settings.stdout)

    def test_the_unit_is_clean(self):
        done = output(tool("systemd-analyze"), "verify", "--man=no", self.prefix / "lib/systemd/system/sjpd.service")
        self.assertNotIn("sjpd", done.stdout + done.stderr)

    def completions(self, *words):
        script = '''source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                    _sjp "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"'''
        return output("bash", "-c", script, self.prefix / "share/bash-completion/completions/sjpctl", *words,
                      env=os.environ | {"PATH": f"{self.prefix}/bin:{os.environ['PATH']}"}).stdout.split()

    def test_bash_completes_commands_flags_and_modes(self):
        self.assertEqual(self.completions("sjpctl", "stat"), ["status", "stats"])
        self.assertEqual(self.completions("sjpctl", "report", "--si"), ["--since"])
        self.assertEqual(self.completions("sjpctl", "mode", "e"), ["enforce"])
        self.assertEqual(self.completions("sjpd", "--dr"), ["--dry-run"])

    def test_the_man_pages_have_every_flag_and_command(self):
        for program, page in (("sjpd", "man8/sjpd.8"), ("sjpctl", "man1/sjpctl.1"), ("sjpsim", "man1/sjpsim.1")):
            usage = attempt(program, "--help").stdout.partition("Examples")[0]
            words = set(re.findall(r"--[a-z0-9-]+|(?<=\n  )[a-z]+(?=  )", usage))
            self.assertEqual(words - self.bold_words(page), set(), page)

    def test_the_settings_page_has_every_key_at_its_default(self):
        lines = output(self.prefix / "bin/sjpd", "-c", "/dev/null", "--print-config").stdout.splitlines()
        self.assertEqual({line for line in lines if " = " in line} - self.bold_words("man5/sjp.toml.5"), set())

    def bold_words(self, page):
        text = (self.prefix / "share/man" / page).read_text().replace("\\-", "-").replace("\\&", "")
        return set(re.findall(r"\\fB(.*?)\\fR", text))


class Prometheus(unittest.TestCase):
    def test_the_metrics_are_sound_documented_and_those_that_the_alerts_use(self):
        with Daemon("--demo") as daemon:
            metrics = daemon.get("metrics")
        output(tool("promtool"), "check", "metrics", input=metrics)
        served = set(re.findall(r"# TYPE (\w+)", metrics))
        self.assertEqual(set(re.findall(r"sjp_\w+", (ROOT / "docs/operations.md").read_text())), served)
        self.assertLessEqual(set(re.findall(r"sjp_\w+", (ROOT / "packaging/alerts.yml").read_text())), served)

    def test_each_query_of_the_dashboard_gives_figures_from_real_metrics(self):
        with demo_that_changed_a_job() as daemon:
            scrapes = [dict(re.findall(r"(?m)^(sjp_.*) (\S+)$", daemon.get("metrics"))) for _ in range(2)]
        series = [{"series": re.sub(r"(\w+)\{?(.*?)\}?$", r'\1{instance="a",\2}', name, count=1),
                   "values": f"{value} {scrapes[1][name]}"} for name, value in scrapes[0].items() if name in scrapes[1]]
        panels = json.loads((ROOT / "packaging/grafana.json").read_text())["panels"]
        checks = [{"expr": f"count({target['expr'].replace('$instance', 'a')} >= 0) > bool 0", "eval_time": "1m",
                   "exp_samples": [{"labels": "{}", "value": 1}]} for panel in panels for target in panel["targets"]]
        self.assertGreater(len(checks), 10)
        with tempfile.NamedTemporaryFile("w", suffix=".yml") as file:
            json.dump({"tests": [{"interval": "1m", "input_series": series, "promql_expr_test": checks}]}, file)
            file.flush()
            output(tool("promtool"), "test", "rules", file.name)

    def test_the_alerts_fire_when_they_should(self):
        output(tool("promtool"), "check", "rules", ROOT / "packaging/alerts.yml")
        output(tool("promtool"), "test", "rules", HERE / "alerts_test.yml")


suite.main()
