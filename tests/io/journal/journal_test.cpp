#include <sqlite3.h>
#include <sys/resource.h>

#include <boost/test/unit_test.hpp>
#include <csignal>
#include <filesystem>

#include "io/journal/logs.hpp"
#include "io/journal/reader.hpp"
#include "io/journal/writer.hpp"
#include "model/daemon/queue_causes.hpp"
#include "model/util/strings.hpp"
#include "tests/support/files.hpp"

using namespace sjp;

namespace {

Event move_of(std::uint32_t job, Outcome outcome, Time at = 100) {
  const JobChange change{.job = {job, 4},
                         .before = {.partitions = {"slim"}},
                         .after = {.partitions = {"fat"}, .nodelist = {"n1"}},
                         .why = "room opened"};
  return {at, ChangeEvent{.change = change, .outcome = outcome}};
}

Event raise_at(Time at) {
  return {at, QosEvent{.change = {"normal", {.per_user = 8}, {.per_user = 16}},
                       .raises = true,
                       .outcome = Outcome::applied}};
}

Event job_at(Time at, std::uint32_t job, Time submit_at, Time start_at, Time end_at,
             const Names& partitions = {"slim"}) {
  using Stage = JobEvent::Stage;
  JobDetail detail{.request = {.account = "a1", .partitions = partitions, .time_limit_s = 600},
                   .user = "u1",
                   .submit_at = submit_at,
                   .eligible_at = submit_at,
                   .start_at = start_at,
                   .end_at = end_at};
  const Stage unended = start_at == 0 ? Stage::submitted : Stage::started;
  return {at, JobEvent{.stage = end_at == 0 ? unended : Stage::ended,
                       .job = {job},
                       .detail = std::make_shared<JobDetail>(detail),
                       .size = {.cpus = 4, .mem_mb = 8000},
                       .nodes = start_at == 0 ? Names{} : Names{"n1"}}};
}

struct Kept {
  void open() {
    journal.reset();
    journal.emplace(path, 1, [this](const std::string& text) { warnings += text; });
  }
  void append(const std::vector<Event>& events) { journal->append(events); }
  void execute(const char* sql) const {
    sqlite3* database = nullptr;
    sqlite3_open(path.c_str(), &database);
    BOOST_REQUIRE(sqlite3_exec(database, sql, nullptr, nullptr, nullptr) == SQLITE_OK);
    sqlite3_close(database);
  }
  [[nodiscard]] bool warned(const char* word) const {
    return warnings.find(word) != std::string::npos;
  }

  test::TempDir folder;
  std::string path = folder.path("sjp.db");
  std::string warnings;
  std::optional<SqliteJournal> journal;
  JournalReader reader{path};
};

struct Open : Kept {
  Open() { open(); }
};

}  // namespace

BOOST_FIXTURE_TEST_CASE(a_start_learns_of_intents_without_an_outcome, Open) {
  append({move_of(1, Outcome::intended), move_of(2, Outcome::intended), {120, Sample{}}});
  append({move_of(1, Outcome::applied, 101)});
  open();
  const Recovery recovery = journal->recover();
  BOOST_REQUIRE(recovery.open_intents.size() == 1);
  BOOST_TEST(to_string(recovery.open_intents[0].job) == "2_4");
  BOOST_TEST(recovery.open_intents[0].after.nodelist == Names{"n1"});
  BOOST_TEST(recovery.seen_until == 120);
  BOOST_TEST(warnings.empty());

  const std::vector<Entry> entries = reader.entries({.job = JobId{1}});
  BOOST_REQUIRE(entries.size() == 1);
  BOOST_TEST(entries[0].text == "partitions slim to fat, pinned to n1: room opened");
}

BOOST_FIXTURE_TEST_CASE(pruning_spares_the_base_of_a_raised_cap, Open) {
  append({raise_at(100), job_at(100, 1, 90, 95, 99), move_of(1, Outcome::applied, 300)});
  append({{day_s + 200, Sample{}}});
  open();
  BOOST_TEST(reader.entries({}).size() == 1);
  BOOST_TEST(!reader.job({1}));
  const CpuCaps base = journal->recover().last_qos_events.at(0).change.before;
  BOOST_TEST((base == CpuCaps{.per_user = 8}));
}

BOOST_FIXTURE_TEST_CASE(a_copy_of_the_one_file_has_all_up_to_the_last_sample, Open) {
  append({move_of(1, Outcome::applied), {120, Sample{}}});
  std::filesystem::copy(path, folder.path("copy.db"));
  BOOST_TEST(JournalReader(folder.path("copy.db")).entries({}).size() == 1);
}

BOOST_FIXTURE_TEST_CASE(a_deleted_file_is_begun_anew_with_the_raised_cap, Open) {
  append({raise_at(100)});
  std::filesystem::remove(path);
  append({move_of(1, Outcome::applied)});
  BOOST_TEST(warned("was deleted"));
  open();
  BOOST_TEST(reader.entries({}).size() == 1);
  BOOST_TEST(journal->recover().last_qos_events.size() == 1);
}

BOOST_FIXTURE_TEST_CASE(a_file_damaged_before_the_start_is_set_aside, Kept) {
  folder.write("sjp.db", std::string(9000, 'x'));
  BOOST_CHECK_THROW((void)reader.entries({}), Error);
  open();
  append({move_of(1, Outcome::applied)});
  BOOST_TEST(test::read_file(path + ".damaged") == std::string(9000, 'x'));
  BOOST_TEST(reader.entries({}).size() == 1);
}

BOOST_FIXTURE_TEST_CASE(a_file_damaged_while_open_is_set_aside, Open) {
  append({raise_at(100)});
  folder.write("sjp.db", std::string(90000, 'x'));
  append({move_of(1, Outcome::applied)});
  BOOST_TEST(warned("was damaged"));
  open();
  BOOST_TEST(journal->recover().last_qos_events.size() == 1);
}

BOOST_FIXTURE_TEST_CASE(a_write_that_fails_leaves_nothing_and_the_next_works, Open) {
  rlimit old{};
  getrlimit(RLIMIT_FSIZE, &old);
  const rlimit none{0, old.rlim_max};
  (void)std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &none);
  bool threw = false;
  try {
    append({move_of(1, Outcome::intended)});
  } catch (const Error&) {
    threw = true;
  }
  setrlimit(RLIMIT_FSIZE, &old);
  BOOST_TEST(threw);
  append({move_of(2, Outcome::intended)});
  BOOST_TEST(journal->recover().open_intents.size() == 1);
}

BOOST_FIXTURE_TEST_CASE(a_newer_journal_or_anothers_database_is_left_alone, Kept) {
  execute("CREATE TABLE theirs (x)");
  BOOST_CHECK_THROW(open(), Error);
  std::filesystem::remove(path);
  open();
  journal.reset();
  execute("PRAGMA user_version = 99");
  BOOST_CHECK_THROW(open(), Error);
  BOOST_TEST(!std::filesystem::exists(path + ".damaged"));
}

BOOST_FIXTURE_TEST_CASE(reading_a_journal_of_version_1_leaves_it_as_it_is, Open) {
  append({move_of(1, Outcome::applied), {120, Sample{.stranded_cpus = 120, .waiting_jobs = 1}}});
  journal.reset();
  execute("DROP TABLE causes; ALTER TABLE samples DROP COLUMN gathering; PRAGMA user_version = 1");
  const std::string before = test::read_file(path);
  BOOST_TEST(reader.entries({}).size() == 1);
  BOOST_TEST(reader.summary({}).stranded_cpu_hours == 2.0);
  BOOST_TEST((test::read_file(path) == before));
}

BOOST_FIXTURE_TEST_CASE(a_journal_of_version_3_keeps_its_causes_and_gains_idle_gpus, Open) {
  const auto sample = [](double gpus) {
    CauseCounts counts;
    counts.idle_cpus[Cause::limit] = 120;
    counts.idle_gpus[Cause::limit] = gpus;
    return Sample{.causes = std::make_shared<const CauseCounts>(counts)};
  };
  append({{60, sample(0)}});
  journal.reset();
  execute("ALTER TABLE causes DROP COLUMN idle_gpus; PRAGMA user_version = 3");
  BOOST_TEST(reader.summary({}).idle_cpu_hours[Cause::limit] == 2.0);
  open();
  append({{120, sample(60)}});
  BOOST_TEST(reader.summary({}).idle_cpu_hours[Cause::limit] == 4.0);
  BOOST_TEST(reader.summary({}).idle_gpu_hours[Cause::limit] == 1.0);
}

BOOST_FIXTURE_TEST_CASE(a_job_that_never_started_waited_unless_sjpd_lost_sight_of_it, Open) {
  append({{60, Sample{}},
          job_at(60, 1, 50, 0, 0),
          job_at(70, 2, 50, 0, 70),
          job_at(80, 3, 50, 60, 80),
          {6000, Sample{}},
          job_at(6010, 4, 6010, 0, 0),
          {6060, Sample{}}});
  const Trace trace = reader.trace();
  BOOST_REQUIRE(trace.unstarted.size() == 2);
  BOOST_TEST((trace.unstarted[0].id.number == 2 && trace.unstarted[0].left_at == 70));
  BOOST_TEST((trace.unstarted[1].id.number == 4 && trace.unstarted[1].is_pending));
}

BOOST_FIXTURE_TEST_CASE(the_jobs_seen_read_back_as_a_trace, Open) {
  append({job_at(10, 1, 10, 0, 0, {"slim", "fat"}), job_at(20, 1, 10, 20, 0),
          job_at(50, 1, 10, 20, 50), job_at(55, 1, 10, 0, 0),  // repeated after a restart
          job_at(60, 2, 11, 0, 0), job_at(70, 1, 60, 70, 0),   // requeued, and running
          job_at(100, 3, 12, 0, 100)});
  const Trace trace = reader.trace();
  BOOST_TEST(trace.rows == 4);
  BOOST_TEST(trace.skipped.at("pending").count + trace.skipped.at("never started").count == 2);
  BOOST_REQUIRE(trace.jobs.size() == 2);
  BOOST_TEST(trace.text(trace.jobs[0].partition) == "slim,fat");
  BOOST_TEST(trace.jobs[0].run_s == 30);
  BOOST_TEST(trace.jobs[1].run_s == 100 - 70);
  BOOST_TEST((trace.jobs[0].id != trace.jobs[1].id));
}

BOOST_FIXTURE_TEST_CASE(a_summary_counts_its_period_alone, Open) {
  const auto observed = [](const Names& ours) {
    return PlacementEvent{.hypothetical = true, .partitions = ours, .actual_partitions = {"slim"}};
  };
  append({{60, Sample{.stranded_cpus = 120, .waiting_jobs = 1}},
          {120, Sample{.stranded_cpus = 120}},
          {100, observed({"fat"})},
          {100, observed({"slim"})},
          {100, PlacementEvent{.declined = "gpu"}},
          job_at(100, 1, 10, 90, 0),
          job_at(300, 2, 10, 300, 0),
          move_of(2, Outcome::applied, 300)});
  const Summary summary = reader.summary({0, 200});
  BOOST_TEST(summary.stranded_cpu_hours == 2.0);  // 120 CPUs for the one minute of waiting
  BOOST_TEST(summary.would_differ == 1);
  BOOST_TEST(summary.declines.at("gpu") == 1);
  BOOST_TEST(summary.waits_s == std::vector<Seconds>{80});
  BOOST_TEST(!summary.entries.contains({"move", "applied"}));
}

BOOST_AUTO_TEST_CASE(logs_follow_rotation_and_keep_a_line_to_an_event) {
  const test::TempDir folder;
  Logs logs(folder.path("log.jsonl"), folder.path("log.txt"));
  logs.write(std::vector<Event>{move_of(1, Outcome::intended), move_of(1, Outcome::applied)});
  std::filesystem::rename(folder.path("log.txt"), folder.path("log.txt.1"));
  logs.write(std::vector<Event>{{5, Notice{.text = "a\nb\xff"}}});
  BOOST_TEST(split(test::read_file(folder.path("log.jsonl")), '\n').size() == 2);
  BOOST_TEST(test::read_file(folder.path("log.txt.1")).ends_with("room opened\n"));
  BOOST_TEST(split(test::read_file(folder.path("log.txt")), '\n').size() == 1);
}
