// Rule `never-rejected` at large: each seeded random job is submitted past the hook, and then
// through it. SJP_SUBMISSIONS says how many under each EnforcePartLimits, and SJP_SEED which.
#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <fstream>
#include <map>
#include <random>

#include "model/slurm/cluster.hpp"
#include "model/util/strings.hpp"
#include "tests/live/rejection/restricted.hpp"
#include "tests/support/skip.hpp"

using namespace sjp;
using namespace sjp::live;

namespace {

constexpr std::size_t batch_size = 125;

struct Submission {
  std::string user;
  std::string flags;
};

struct Fate {
  bool accepted = false;
  bool started = false;
  /// CPUs, memory as asked or by default, and time limit.
  std::string size;
  /// Slurm spreads tasks over nodes as it finds room, and `--mem` is for each.
  std::string nodes;
  std::string allocation;
  std::string partition;
  std::string comment;
};

std::size_t from_environment(const char* name, std::size_t otherwise) {
  const char* const text = std::getenv(name);
  return text == nullptr ? otherwise : parse_number<std::size_t>(text).value();
}

Submission draw(std::mt19937& random) {
  const auto pick = [&](const Names& choices) { return choices[random() % choices.size()]; };
  const auto seldom = [&](unsigned one_in, const Names& choices) {
    return random() % one_in == 0 ? " " + pick(choices) : "";
  };
  static const Names partitions = split(
      "main,open,fat,accounts,nota1,qos,short,tiny,groups,deny,cap,drain,down,closed,maxmem,"
      "memcap,defmem,deftime,threads,rootonly,resv,pairs,fewcpus,whole");
  Submission job{.user = pick({"alice", "alice", "bob", "carol", "carol"})};
  job.flags =
      pick({"", "-c1", "-c2", "-c3", "-c4", "-c7", "-c12", "-n3 -N1", "-n2 -c3 -N1", "-n4",
            "--ntasks-per-node=3", "--mincpus=5", "-N2 --ntasks-per-node=3", "-N3 -n7", "-n100"});
  job.flags += " " + pick({"", "", "--mem=500", "--mem=4G", "--mem=15G", "--mem=40G", "--mem=300G",
                           "--mem-per-cpu=700", "--mem-per-cpu=2500", "--mem-per-cpu=9G"});
  job.flags += " " + pick({"", "", "-t 5", "-t 90", "-t 91", "-t 2-0"});
  job.flags += seldom(6, {"-q high", "-q normal", "-A a1", "-A a2"});
  job.flags += seldom(10, {"-w main03", "-w open2", "-x main[01-20]", "-x open[1-4]"});
  job.flags +=
      seldom(10, {"--exclusive", "--mem=0", "-N2", "-t 8-0", "--time-min=5", "--oversubscribe",
                  "--hint=nomultithread", "--overcommit", "--deadline=now+3hours", "--contiguous"});
  job.flags += seldom(4, {"-C ib", "-C 'ib&fast'", "-C 'fast|big'", "--prefer=fast", "--prefer=ib",
                          "--hint=nomultithread", "--hint=compute_bound", "--ntasks-per-socket=1",
                          "--sockets-per-node=2", "--cores-per-socket=20", "--threads-per-core=2",
                          "--array=1", "--gpus=1", "--gres=gpu:a100:2"});
  if (random() % 12 == 0)
    job.flags =
        pick({"--gpus=2 --cpus-per-gpu=3 --mem=4G", "--gres=gpu:1 -c2 --mem-per-gpu=9G",
              "--gpus=1 --cpus-per-gpu=20 --mem-per-gpu=100G", "-n2 --gpus=2 --cpus-per-gpu=4"});
  if (random() % 4 == 0) {
    job.flags += " -p " + pick(partitions);
    for (auto more = random() % 3; more > 0; --more) job.flags += "," + pick(partitions);
  }
  return job;
}

/// The ids, in order; empty for a job that was rejected.
Names submit_all(const std::vector<Submission>& jobs, const std::string& name) {
  std::ofstream script("/run/rig/work/batch.sh");
  script << "set -f\n";
  for (const Submission& job : jobs) {
    script << "setpriv --reuid " << job.user << " --regid " << job.user
           << " --init-groups sbatch --parsable --wrap true -J " << name << ' ' << job.flags
           << " 2>/dev/null || echo -\n";
  }
  script.close();
  Names ids = split(run("bash batch.sh"), '\n');
  std::ranges::replace(ids, "-", "");
  return ids;
}

/// Waits until the schedulers have looked at all that is pending, twice to no avail.
void await_scheduler() {
  std::string pending;
  await("the scheduler", [&] {
    const std::string before =
        std::exchange(pending, run("squeue -ahn plain,packed -t PD -o '%i %r' | sort"));
    if (pending.empty()) return true;
    const auto cycles = [] { return run("sdiag | grep -m1 'Total cycles' | tr -dc 0-9"); };
    const int first = *parse_number<int>(cycles());
    if (before == pending) return true;
    await("a pass", [&] { return *parse_number<int>(cycles()) > first; });
    return false;
  });
}

std::vector<Fate> fates_of(const std::vector<Submission>& jobs, const std::string& name) {
  const Names ids = submit_all(jobs, name);
  BOOST_TEST_REQUIRE(ids.size() == jobs.size());
  await_scheduler();
  std::map<std::string, Names> rows;
  for (const std::string& line :
       split(run("squeue -ahr -O "
                 "'ArrayJobID:|,State:|,NumCPUs:|,MinMemory:|,TimeLimit:|,NumNodes:|,"
                 "tres-alloc:|,Partition:|,admin_comment:'"),
             '\n')) {
    rows[line.substr(0, line.find('|'))] = split(line, '|');
  }
  std::vector<Fate> fates;
  for (const std::string& id : ids) {
    Names row = rows[id];
    row.resize(9);
    fates.push_back({.accepted = !id.empty(),
                     .started = row[1] == "CONFIGURING",
                     .size = row[2] + " CPUs, " + row[3] + " for " + row[4],
                     .nodes = row[5],
                     .allocation = row[6],
                     .partition = row[7],
                     .comment = row[8]});
  }
  run("scancel -n " + name);
  await("an empty queue", [] { return run("squeue -ahn plain,packed").empty(); });
  return fates;
}

struct Tally {
  std::size_t accepted = 0;
  std::size_t placed = 0;
  std::size_t pinned = 0;
  std::size_t compared = 0;
  std::size_t elsewhere = 0;
};

void compare(const Submission& job, const Fate& plain, const Fate& packed, Tally& tally) {
  if (!plain.accepted) return;
  BOOST_TEST_CONTEXT(job.user << ": sbatch " << job.flags << " [" << packed.comment << "]") {
    BOOST_TEST(packed.accepted);
    ++tally.accepted;
    const bool pinned = packed.comment.starts_with("sjp:pin=");
    if (!pinned && !packed.comment.starts_with("sjp:placed=")) return;
    ++tally.placed;
    tally.pinned += pinned ? 1 : 0;
    if (!plain.started || !packed.started) return;
    ++tally.compared;
    tally.elsewhere += plain.partition != packed.partition ? 1 : 0;
    if (packed.nodes == plain.nodes) BOOST_TEST(packed.allocation == plain.allocation);
    BOOST_TEST(packed.size == plain.size, packed.size << " in " << packed.partition << ", not "
                                                      << plain.size << " in " << plain.partition);
  }
}

void run_campaign(std::size_t column) {
  const std::size_t count = from_environment("SJP_SUBMISSIONS", 60);
  std::mt19937 random(from_environment("SJP_SEED", 1) * enforcements.size() + column);
  const RestrictedCluster cluster(enforcements.at(column));
  Tally tally;
  for (std::size_t done = 0; done < count;) {
    std::vector<Submission> jobs(std::min(batch_size, count - done));
    std::ranges::generate(jobs, [&] { return draw(random); });
    const std::vector<Fate> plain = fates_of(jobs, "plain");
    const std::vector<Fate> packed = fates_of(jobs, "packed");
    for (std::size_t index = 0; index < jobs.size(); ++index)
      compare(jobs[index], plain[index], packed[index], tally);
    done += jobs.size();
    if (done < count && done % 500 != 0) continue;
    BOOST_TEST_MESSAGE("EnforcePartLimits="
                       << enforcements.at(column) << ": " << done << " submitted, "
                       << tally.accepted << " accepted, " << tally.placed << " placed, "
                       << tally.pinned << " pinned; sizes compared for " << tally.compared
                       << ", of which " << tally.elsewhere << " started in another partition");
  }
  BOOST_TEST(tally.elsewhere > count / 10);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(random_jobs_are_neither_rejected_nor_resized, *test::needs_root())
BOOST_AUTO_TEST_CASE(under_no) { run_campaign(0); }
BOOST_AUTO_TEST_CASE(under_any) { run_campaign(1); }
BOOST_AUTO_TEST_CASE(under_all) { run_campaign(2); }
BOOST_AUTO_TEST_SUITE_END()
