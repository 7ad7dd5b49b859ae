"""Each limit of docs/inputs.md, passed by an input that would otherwise fill the memory or take for ever."""
import contextlib
import gzip
import itertools
import resource
import subprocess
import threading

import suite
from sjpsim import PROGRAM, Test

HEADER = "JobID|Submit|Elapsed|Timelimit|NNodes|ReqCPUS\n"
ROW = "|2024-03-01T00:00:00|00:01:00|00:02:00|1|1\n"
NODE = "NodeName=n1 CPUs=8\n"
MB = 1 << 20


def endless(head, piece):
    return itertools.chain([head], itertools.repeat(piece * (1 + 65536 // len(piece))))


def numbered(head, before, after):
    """Lines without end, of which no two are the same."""
    blocks = (before + (after + before).join(map(str, range(first, first + 5000))) + after
              for first in itertools.count(1, 5000))
    return itertools.chain([head], blocks)


def feed(pipe, pieces):
    with contextlib.suppress(BrokenPipeError), pipe:
        for piece in pieces:
            pipe.write(piece if isinstance(piece, bytes) else piece.encode())


class Limits(Test):
    def capped(self, *flags, given=(), mb=1000, cpu_s=30):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (mb * MB, mb * MB))
            resource.setrlimit(resource.RLIMIT_CPU, (cpu_s, cpu_s))

        with subprocess.Popen([PROGRAM, *map(str, flags)], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                              stderr=subprocess.PIPE, preexec_fn=cap) as process:
            feeder = threading.Thread(target=feed, args=(process.stdin, given))
            feeder.start()
            said = process.stderr.read().decode()
            feeder.join()
        return process.returncode, said

    def refuses(self, words, *flags, **options):
        with self.subTest(words):
            status, said = self.capped(*flags, **options)
            self.assertIn(status, (1, 2), said)
            self.assertIn(words, said)

    def accepts(self, *flags, **options):
        status, said = self.capped(*flags, **options)
        self.assertEqual(status, 0, said)

    def test_lines(self):
        self.refuses("limit of 4,194,304 bytes", "--sacct=-", given=endless(HEADER, "a"))
        self.refuses("limit of 32,768 bytes", "--config=-", given=endless("#", "a"))
        self.refuses("limit of 4 MB", "--config=-", given=numbered("", "# " + "a" * 100, "\n"))
        for flag, header in [("--slurm-conf", NODE), ("--assoc", "Account|User\n"), ("--qos", "Name|Priority\n"),
                             ("--events", "NodeName|TimeStart|TimeEnd\n"),
                             ("--reservations", "Name|TimeStart|TimeEnd|NodeNames\n")]:
            self.refuses("limit of 1,000,000 lines", flag, "-", given=numbered(header, "#", "\n"))
            self.refuses("limit of 64 MB", flag, "-", given=numbered(header, "#" + "a" * 1000, "\n"))

    def test_a_trace_of_too_many_lines(self):
        comments = next(itertools.islice(numbered("", ";", "\n"), 1, None)) + "".join(f";{n}x\n" for n in range(20000))
        self.refuses("limit of 200,000,000 lines", "--swf=-", given=endless("", comments), cpu_s=120)

    def test_repeated_rows(self):
        words = "limit of 250,000 repeated lines"
        packed = gzip.compress(f"1{ROW}".encode() * 100_000)
        bomb = itertools.chain([gzip.compress(HEADER.encode())], itertools.repeat(packed))
        self.refuses(words, "--sacct=-", given=bomb)
        self.refuses(words, "--sacct=-", given=endless(HEADER, "".join(f"{n}{ROW}" for n in range(1, 300))))
        self.refuses(words, "--swf=-", given=endless("", "1 0 0 60 1 -1 -1 1 120 -1 1 1 1 -1 -1 -1 -1 -1\n"))
        self.refuses(words, "--sacct=-", given=endless('{"jobs":[', '{"job_id":1},'))
        twice = "".join(f"{n}{ROW}{n}{ROW}" for n in range(1, 270_000))
        self.accepts("--sacct=-", "--nodes=300", "--cpus=1000", given=[HEADER, twice])

    def test_jobs(self):
        words = "the 400 MB that this process may use, which set a limit of 932,067 jobs"
        self.refuses(words, "--sacct=-", given=numbered(HEADER, "", ROW), mb=400)
        named = (f"{n}{ROW[:-1]}|{'u' * 50_000}{n}\n" for n in itertools.count(1))
        self.refuses(words, "--sacct=-", given=itertools.chain([HEADER[:-1] + "|User\n"], named), mb=400)
        pending = numbered("JobID|Submit|Eligible|State|Elapsed|Timelimit|NNodes|ReqCPUS\n", "",
                           "|1709251200|1709251200|PENDING|00:00:00|00:02:00|1|1\n")
        self.refuses(words, "--sacct=-", given=pending, mb=400)

    def test_json(self):
        for head, piece in [('{"jobs":[{"name":"', "a"), ("{", " "), ('{"other":[', "[],"),
                            ('{"jobs":[{"steps":[', "1,")]:
            self.refuses("limit of 64 MB of JSON", "--sacct=-", given=endless(head, piece))
        for head, piece in [('{"jobs":[', "1,"), ('{"jobs":[{"a":[', "{},")]:
            self.refuses("limit of 100,000 values", "--sacct=-", given=endless(head, piece))
        self.refuses("the limit is 64", "--sacct=-", given=endless('{"jobs":', "["))

    def test_the_machine(self):
        for words, conf in [("262144", "NodeName=n[1-262145]\n"),
                            ("262,144", "NodeName=n[1-200000]\nNodeName=m[1-62145]\n"),
                            ("255", f"NodeName={'n' * 256}\n"),
                            ("10,000", NODE + "".join(f"PartitionName=p{n} Nodes=n1\n" for n in range(10_001))),
                            ("10,000", NODE + f"Include {self.write('empty.conf', '')}\n" * 10_001)]:
            self.refuses(words, "--slurm-conf=-", given=[conf])
        for depth in range(18):
            self.write(f"{depth}.conf", f"Include {depth + 1}.conf\n")
        self.refuses("limit of 16", "--slurm-conf", self.folder / "0.conf")
        self.refuses("to 262,144", "--nodes=1000000")
        events = endless("NodeName|TimeStart|TimeEnd\n", "n[1-200000]|1709251200|1709251300\n")
        self.refuses("limit of 20,000,000 nodes", "--events=-", given=events, mb=1500)

    def test_the_depth_of_accounts(self):
        def chain(depth):
            rows = [f"a{n}||{f'a{n - 1}' if n > 1 else 'root'}\n" for n in range(1, depth + 1)]
            return ["Account|User|ParentName\nroot||\n", *rows, f"a{depth}|ann|\n"]

        self.accepts("--assoc=-", given=chain(1000))
        self.refuses("limit of 1,000 accounts", "--assoc=-", given=chain(1001))
        self.refuses("limit of 1,000 accounts", "--assoc=-", given=chain(200_000))

    def test_experiments(self):
        thousand = "PriorityWeightAge=" + ",".join(map(str, range(1000)))
        self.refuses("limit of 100,000 replays", "--sweep", thousand, "--seeds=10000")
        self.refuses("10,000 runs", "--sweep", thousand, "--sweep", "bf_interval=" + ",".join(map(str, range(1, 12))))
        self.refuses("from 1 to 10,000", "--seeds=10001")
        self.refuses("from 1 to 4,096", "--threads=4097")
        self.refuses("to 50,000,000", "--jobs=50000001")

    def test_threads_keep_within_the_memory(self):
        rows = "".join(f"{n}|{1709251200 + n}|00:00:01|00:02:00|1|1\n" for n in range(1, 600_000))
        self.accepts("--sacct=-", "--scheduler=easy", "--seeds=3", "--threads=4096", given=[HEADER, rows], mb=520)


suite.main()
