#include "apps/sjpsim/flags.hpp"

#include <CLI/CLI.hpp>

#include "io/terminal/program.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/change/run_keys.hpp"

namespace sjp {
namespace {

constexpr std::size_t most_seeds = 10'000;

constexpr const char* examples = R"(Examples:
  sjpsim capture site --since 30d
      Copy last month from this cluster. Every call is read-only.
  sjpsim why --site site
      Why do jobs wait, and why are CPUs idle?
  sjpsim job 4711
      Why does this job wait, and when should it start?
  sjpsim advise --site site --report advice.html
      What would help most, and the lines to paste.
  sjpsim --site site --try 'NodeName=fat[1-4] CPUs=64 RealMemory=1000000'
      What four more nodes would buy.
  sjpsim --site site --placement recorded,open,sjp --seeds 10
      What sjp would have changed.
  sjpsim --site site --sweep bf_window=1440,4320,10080 --seeds 10
      Try a setting before the controller does.)";

/// Leaves out which flags exclude which: an error says so when it matters.
class PlainHelp final : public CLI::Formatter {
 public:
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_size() == 0 ? "" : " " + option->get_type_name();
  }
};

/// Declares the flags, and keeps those that must be put in order after parsing.
class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "sjpsim " + std::string(version()));
    app_.footer(examples);
    app_.fallthrough()->require_subcommand(0, 1);
    app_.formatter(std::make_shared<PlainHelp>());
    app_.get_formatter()->column_width(28);
    add_workload();
    add_cluster();
    add_policy();
    add_comparison();
    add_output();
    add_lab_flags();
    add_why_and_advise();
    add_effect_and_diff();
    add_validate_and_tune();
    add_capture();
  }

  std::optional<Flags> parse(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& answer) {
      app_.exit(answer);
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      throw UsageError(std::string(error.what()) + " (see sjpsim --help)");
    }
    flags_.arguments.assign(argv, argv + argc);
    flags_.change += sets_;
    for (const std::string& sweep : sweeps_) flags_.axes.push_back(parse_sweep(sweep));
    flags_.sweeps = !sweeps_.empty();
    if (compare_backfill_) flags_.axes.push_back({Edit::backfill(false), Edit::backfill(true)});
    flags_.metrics.is_thorough =
        flags_.command == Command::why || flags_.command == Command::advise ||
        flags_.command == Command::effect || flags_.command == Command::diff ||
        std::ranges::any_of(flags_.by, is_further);
    return flags_;
  }

 private:
  using Handler = std::function<void(const std::string&)>;

  CLI::Option* option(const std::string& name, const std::string& shape, const std::string& help,
                      const Handler& take) {
    const auto refuse_empty = [name, take](const std::string& value) {
      if (value.empty()) throw UsageError(name + " needs a value");
      take(value);
    };
    return owner_->add_option_function<std::string>(name, refuse_empty, help)
        ->type_name(shape)
        ->group(group_);
  }

  CLI::Option* text(const std::string& name, const std::string& shape, const std::string& help,
                    std::string& target) {
    return option(name, shape, help, [&target](const std::string& value) { target = value; });
  }

  /// It may be given several times.
  CLI::Option* each(const std::string& name, const std::string& shape, const std::string& help,
                    const Handler& take) {
    return option(name, shape, help, take)->trigger_on_parse();
  }

  template <class Number, class Target>
  CLI::Option* number(const std::string& name, const std::string& shape, const std::string& help,
                      Target& target, Number least, Number most) {
    return option(name, shape, help, [=, &target](const std::string& value) {
      target = number_between(name, value, least, most);
    });
  }

  /// A flag that is short for `--set KEY=VALUE`.
  CLI::Option* run_key(const std::string& key, const std::string& shape, const std::string& help) {
    return option("--" + key, shape, help,
                  [this, key](const std::string& value) {
                    flags_.change += {parse_edit(key + "=" + value)};
                  })
        ->take_last();
  }

  CLI::Option* flag(const std::string& name, const std::string& help,
                    const std::function<void()>& take) {
    return owner_->add_flag_callback(name, take, help)->group(group_);
  }

  void command(const std::string& name, Command which, const std::string& help,
               const std::string& footer) {
    owner_ = app_.add_subcommand(name, help)->footer(footer)->group("Commands");
    owner_->callback([this, which] { flags_.command = which; });
    group_ = "Options";
  }

  void add_workload() {
    group_ = "Workload (any file may be gzipped, or - for standard input)";
    text("--site", "DIR", "A folder as capture writes it; other flags override its files",
         flags_.site);
    auto* sacct = text("--sacct", "FILE",
                       "The output of sacct, also as JSON, or a jobcomp/filetxt log", flags_.sacct);
    text("--sacct-format", "LIST", "Its columns, if it has no header", flags_.sacct_format);
    option("--date-order", "ORDER", "dmy, mdy or ymd, if its dates do not show which",
           [this](const std::string& order) {
             if (!contains({"dmy", "mdy", "ymd"}, order))
               throw UsageError("--date-order takes dmy, mdy or ymd, not " + quoted_text(order));
             flags_.date_order = order;
           });
    text("--timezone", "ZONE", "That of its times, such as Europe/Berlin ($TZ, or else UTC)",
         flags_.time_zone);
    text("--since", "DATE", "Measure from then on; earlier jobs are the warm-up", flags_.since);
    text("--until", "DATE", "Measure until then", flags_.until);
    auto* swf = text("--swf", "FILE", "A log in the Standard Workload Format", flags_.swf);
    auto* journal = text("--journal", "FILE", "sjpd's database", flags_.journal);
    text("--workload", "NAME",
         "Synthetic jobs: lab (the default), slim-fat, slim-fat-arrays or gpu-mix", flags_.workload)
        ->excludes(sacct, swf->excludes(sacct), journal->excludes(sacct, swf));
    run_key("jobs", "N", "How many synthetic jobs");
    run_key("load", "X", "Their CPU time, as a share of their machine's");
    number("--seed", "S", "The first seed (1)", flags_.seed, std::int64_t{0}, never);
    run_key("time-scale", "X", "Multiplies the gaps between submissions");
    run_key("time-limits", "HOW",
            "recorded (the default), exact, longest, or xN for N times the run time");
    run_key("memory", "HOW", "recorded (the default), used, largest, or xN for N times MaxRSS");
    option("--unexplained", "HOW",
           "keep (the default with a site's own record) or drop the waiting that nothing explains",
           [this](const std::string& how) {
             if (how != "keep" && how != "drop")
               throw UsageError("--unexplained takes keep or drop, not " + quoted_text(how));
             flags_.keeps_unexplained = how == "keep";
           })
        ->take_last();
    run_key("only-users", "LIST", "--time-limits and --memory apply to these users alone");
  }

  void add_cluster() {
    group_ = "Cluster";
    text("--slurm-conf", "FILE", "The machine and its policy", flags_.slurm_conf);
    text("--assoc", "FILE", "The output of sacctmgr -P show assoc", flags_.assoc);
    text("--qos", "FILE", "The output of sacctmgr -P show qos", flags_.qos);
    text("--reservations", "FILE", "The output of sacctmgr -P show reservation",
         flags_.reservations);
    text("--events", "FILE", "Outages, from sacctmgr -P show event", flags_.events);
    run_key("nodes", "N", "Replaces the machine with N nodes alike, and keeps the policy");
    run_key("cpus", "C", "CPUs on each");
    run_key("gpus", "G", "GPUs on each");
    run_key("mem", "MB", "Memory on each; a unit is allowed, as in 250G");
    run_key("slurm-version", "V", "The release whose choice of nodes to follow");
    each("--add", "LINE", "One more NodeName=, PartitionName= or ReservationName= line",
         [this](const std::string& line) { sets_ += {Edit::added(line)}; });
  }

  void add_policy() {
    group_ = "Policy";
    run_key("scheduler", "NAME", "slurm (the default) or easy");
    flag("--no-backfill", "Strict priority order",
         [this] { flags_.change += {Edit::backfill(false)}; });
    run_key("priority", "NAME", "multifactor or fifo");
    option("--placement", "LIST", "Any of recorded (the default), static, open, sjp and pooled",
           [this](const std::string& list) {
             if (list.find(',') == std::string::npos) {
               flags_.change += {parse_edit("placement=" + list)};
             } else {
               flags_.axes.push_back(parse_sweep("placement=" + list));
             }
           })
        ->take_last();
    run_key("fallback", "NAME", "The site's rule when sjp declines: recorded, static or open");
    run_key("own-partitions", "LIST",
            "Partitions that users ask for with -p, so that jobs keep them");
    run_key("also-in", "LIST",
            "Partitions that jobs list besides their own: TO for all, or FROM:TO");
    text("--config", "FILE", "sjp.toml", flags_.config);
    each("--set", "KEY=VALUE",
         "A key of slurm.conf or sjp.toml, a scheduler parameter, or qos., account., partition. or "
         "node.NAME.KEY",
         [this](const std::string& edit) { sets_ += {parse_edit(edit)}; });
  }

  void add_comparison() {
    group_ = "Comparing";
    flag("--compare-backfill", "Run with backfill off, then on", [this] {
      compare_backfill_ = true;
    })->excludes("--no-backfill");
    each("--sweep", "WHAT", "age, fairshare, jobsize, partition, qos, or KEY=V1,V2,...",
         [this](const std::string& sweep) { sweeps_.push_back(sweep); });
    each("--try", "CHANGES", "A run to compare with today: settings or lines, parted by ;",
         [this](const std::string& changes) { flags_.tries.push_back(changes); });
    text("--against", "DIR", "The same jobs under that folder's slurm.conf, qos.txt and assoc.txt",
         flags_.against);
    number("--seeds", "N", "Replicas of each run, which give 95% intervals", flags_.seeds,
           std::size_t{1}, most_seeds);
    number("--threads", "N", "The most runs at once (as CPUs and memory allow)", flags_.threads,
           std::size_t{1}, std::size_t{4096});
    auto* on_slurm = text("--on-slurm", "DIR",
                          "Run as job arrays, with results kept in DIR to resume", flags_.on_slurm);
    text("--sbatch", "FLAGS", "For those jobs, as in --sbatch='-p short -t 30 --mem=2G'",
         flags_.sbatch_flags)
        ->needs(on_slurm);
    text("--array-task", "", "", flags_.array_task)->needs(on_slurm)->group("");
  }

  void add_output() {
    group_ = "Output";
    flag("--json", "One JSON object", [this] { flags_.format = OutputFormat::json; });
    flag("--parsable2", "A row for each run, with | between the fields", [this] {
      flags_.format = OutputFormat::parsable2;
    })->excludes("--json");
    each("--by", "LIST", "Also waits by account, partition, user, qos, day, width or mem_per_cpu",
         [this](const std::string& list) {
           for (const std::string& name : split(list)) flags_.by.push_back(grouping_named(name));
         });
    text("--jobs-out", "FILE", "The schedule of a single run, as CSV", flags_.jobs_out);
    number("--replica", "N", "The first replica, counted from 0, as for --jobs-out", flags_.replica,
           std::size_t{0}, most_seeds);
    text("--report", "FILE", "Charts, in one HTML file that opens offline", flags_.report);
    number("--slowdown-threshold", "S", "Shorter jobs count as this long in slowdown (60)",
           flags_.metrics.slowdown_threshold_s, 0.001, 1e9);
    number("--stranded-mb-per-cpu", "MB", "What a free CPU needs to be of use (4267)",
           flags_.metrics.stranded_mb_per_cpu, 1.0, 1e9);
  }

  /// slurm-scheduler-lab's flags, whose values or units are not Slurm's.
  void add_lab_flags() {
    static const std::array<std::pair<std::string, std::string>, 9> ours = {
        {{"--backfill-mode",
          "--scheduler easy, or --scheduler slurm (the default), which plans for many jobs"},
         {"--fairshare-algorithm",
          "--set PriorityFlags=NO_FAIR_TREE for classic; Fair Tree is the default"},
         {"--calc-period", "--set PriorityCalcPeriod=MINUTES"},
         {"--sched-params", "--set SchedulerParameters=LIST, or --set bf_window=1440 and the like"},
         {"--time-limit-model", "--time-limits recorded, exact or xN"},
         {"--partition-max-time", "--set partition.DEFAULT.MaxTime=TIME"},
         {"--preempt-type", "--set PreemptType=preempt/partition_prio or preempt/qos"},
         {"--preempt-mode", "--set PreemptMode=CANCEL, REQUEUE or SUSPEND,GANG"},
         {"--grace-time",
          "--set partition.DEFAULT.GraceTime=SECONDS, or GraceTime in the file of --qos"}}};
    for (const auto& flag : ours) {
      const auto refuse = [&flag](const std::string&) {
        throw UsageError(flag.first + " is slurm-scheduler-lab's flag; here, use " + flag.second);
      };
      app_.add_option_function<std::string>(flag.first, refuse)
          ->expected(0, 1)
          ->trigger_on_parse()
          ->group("");
    }
  }

  void add_why_and_advise() {
    command("why", Command::why, "Give every second of waiting, and all that stood idle, its cause",
            "It takes the flags of sjpsim --help.\n\nExample:\n  sjpsim why --site site --by user "
            "--report why.html");
    flag("--replay", "Explain a replay, though the trace records what happened",
         [this] { flags_.replays = true; });
    command("job", Command::job, "Why one job waited or waits, and when it should start",
            "It asks this cluster's Slurm, unless --site or another trace is given.\n\n"
            "Examples:\n  sjpsim job 4711\n  sjpsim job 4711_3 --site site --json");
    text("ID", "", "The job, or a task of an array", flags_.job)->required();
    command("advise", Command::advise, "Try the likely cures, and rank those that hold",
            "The flags of sjpsim --help describe today's set-up. --seeds is for judging.\n\n"
            "Example:\n  sjpsim advise --site site --report advice.html");
    flag("--steps", "Print the steps of every change that holds, not only the best",
         [this] { flags_.all_steps = true; });
  }

  void add_effect_and_diff() {
    command("effect", Command::effect, "Tell what sjp saved, by replaying with it and without",
            "With --journal alone, it asks Slurm for the machine and its limits.\n\n"
            "Example:\n  sjpsim effect --journal /var/lib/sjp/sjp.db --since 7d");
    command("diff", Command::diff, "Set two captures side by side, and tell load from policy",
            "Example:\n  sjpsim diff march april");
    text("BEFORE", "", "The earlier capture", flags_.earlier_site)->required();
    text("AFTER", "", "The later one", flags_.later_site)->required();
  }

  void add_validate_and_tune() {
    command("validate", Command::validate, "Compare simulated waits with a trace's recorded ones",
            "It takes the flags of sjpsim --help for the workload, cluster and policy.\n\n"
            "Example:\n  sjpsim validate --site site --seeds 10");
    flag("--forecast", "Test the forecast of starts, and not the replay",
         [this] { flags_.tests_forecast = true; });
    command("tune", Command::tune,
            "Search for settings on a trace's earlier part, judge on the later",
            "The flags of sjpsim --help describe today's set-up. --seeds (10) is for judging.\n\n"
            "Example:\n  sjpsim tune --site site --also priority,backfill");
    each("--also", "LIST", "Search priority weights or backfill parameters too",
         [this](const std::string& list) {
           for (const std::string& name : split(list)) {
             if (name != "priority" && name != "backfill") {
               throw UsageError("--also takes priority and backfill, not " + quoted_text(name));
             }
             (name == "priority" ? flags_.tune.priority : flags_.tune.backfill) = true;
           }
         });
    option("--objective", "LIST", "Figures to lower (mean_wait_s,work_weighted_wait_s)",
           [this](const std::string& list) { flags_.tune.objective = objective_named(list); });
    number("--search-share", "X", "The share of the jobs to search on (0.6)",
           flags_.tune.search_share, 0.1, 0.9);
    number("--search-seeds", "N", "Replicas of each candidate (3)", flags_.tune.search_replicas,
           std::size_t{1}, most_seeds);
    number("--rounds", "N", "The most rounds of search (3)", flags_.tune.rounds, std::size_t{1},
           std::size_t{100});
  }

  void add_capture() {
    command("capture", Command::capture, "Write all that --site needs, from this live cluster",
            "Every call is read-only.\n\nExample:\n  sjpsim capture site --since 30d --anonymize");
    text("DIR", "", "The folder to write", flags_.capture_folder)->required();
    text("--since", "DATE", "A date, or a span back such as 7d (30d)", flags_.since);
    text("--until", "DATE", "The end of the period (now)", flags_.until);
    flag("--anonymize", "Replace the names of users and accounts",
         [this] { flags_.anonymize = true; });
  }

  static Grouping grouping_named(const std::string& name) {
    for (const Grouping grouping : all_groupings) {
      if (name == to_string(grouping)) return grouping;
    }
    throw UsageError("--by takes account, partition, user, qos, day, width and mem_per_cpu, not " +
                     quoted_text(name));
  }

  static std::vector<Metric> objective_named(const std::string& list) {
    std::vector<Metric> objective;
    Names valid;
    for (const MetricInfo& info : all_metrics) {
      if (info.better != Better::lower) continue;
      valid.emplace_back(info.name);
      if (contains(split(list), info.name)) objective.push_back(info.metric);
    }
    if (objective.empty() || objective.size() != split(list).size()) {
      throw UsageError("--objective takes any of " + join(valid, ", "));
    }
    return objective;
  }

  CLI::App app_{
      "Replays a workload through a simulated Slurm controller, to try a policy before "
      "the real one does.",
      "sjpsim"};
  CLI::App* owner_ = &app_;
  std::string group_;
  Flags flags_;
  Change sets_;
  Names sweeps_;
  bool compare_backfill_ = false;
};

}  // namespace

void require_one_set_up(const Flags& flags, const std::string& command) {
  if (flags.compares())
    throw UsageError(command + " starts from today's one set-up: one placement, and no sweep");
  if (!flags.jobs_out.empty() || flags.replica > 0)
    throw UsageError("--jobs-out and --replica are for a single run, not for " + command);
  if (flags.seeds == 1U) throw UsageError(command + " needs --seeds 2 or more, for intervals");
}

std::optional<Flags> parse_flags(int argc, char** argv) { return Parser().parse(argc, argv); }

}  // namespace sjp
