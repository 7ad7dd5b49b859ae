#include "io/traces/capture.hpp"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <fstream>

#include "io/slurm_conf/scontrol.hpp"
#include "io/slurm_conf/slurm_conf.hpp"
#include "io/traces/anonymiser.hpp"
#include "io/traces/captured_rows.hpp"
#include "io/traces/node_events.hpp"
#include "io/traces/sacctmgr.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

constexpr std::string_view signature = "# Written by sjpsim capture";
constexpr std::array file_names = {"slurm.conf", "topology.conf", "trace.sacct",
                                   "assoc.txt",  "qos.txt",       "reservations.txt",
                                   "events.txt", "partial.txt",   "installed.toml"};
constexpr std::string_view before_since = ", for the jobs since ";

/// Files that take their places together, or not at all.
class SiteFolder {
 public:
  explicit SiteFolder(std::string path) : path_(std::move(path)) {
    // It tells who ran what, so it starts out private.
    is_new_ = mkdir(path_.c_str(), S_IRWXU) == 0;
    if (!is_new_ && errno != EEXIST) fail("make", path_);
    std::string first_line;
    std::getline(std::ifstream(path_of("slurm.conf")), first_line);
    for (const char* name : file_names) {
      if (first_line.starts_with(signature) || access(path_of(name).c_str(), F_OK) != 0) continue;
      throw Error(path_of(name) +
                  " is not from an earlier capture, and is left alone: name another folder");
    }
    scratch_ = path_of(".capture-XXXXXX");
    if (mkdtemp(scratch_.data()) == nullptr) fail("write in", path_);
    scratch_ += "/";
  }
  SiteFolder(const SiteFolder&) = delete;
  SiteFolder& operator=(const SiteFolder&) = delete;
  ~SiteFolder() {
    for (const char* name : file_names) unlink((scratch_ + name).c_str());
    rmdir(scratch_.c_str());
    if (is_new_) rmdir(path_.c_str());
  }

  void append(const char* name, std::string_view text) const {
    std::ofstream file(scratch_ + name, std::ios::app);
    if (!(file << text).flush()) fail("write", path_of(name));
  }

  void commit() {
    for (const char* name : file_names) {
      if (std::rename((scratch_ + name).c_str(), path_of(name).c_str()) == 0) continue;
      if (errno != ENOENT) fail("write", path_of(name));
      unlink(path_of(name).c_str());
    }
    is_new_ = false;
  }

 private:
  [[nodiscard]] std::string path_of(const char* name) const { return path_ + "/" + name; }

  [[noreturn]] static void fail(const std::string& verb, const std::string& path) {
    throw Error("cannot " + verb + " " + path + ": " + std::strerror(errno));
  }

  std::string path_;
  std::string scratch_;
  bool is_new_ = false;
};

/// A value of `scontrol show config`.
std::string setting(std::string_view config, std::string_view key) {
  for (const std::string& line : split(config, '\n')) {
    const std::size_t equals = line.find('=');
    if (equals != std::string::npos && trim(std::string_view(line).substr(0, equals)) == key) {
      return std::string(trim(std::string_view(line).substr(equals + 1)));
    }
  }
  return {};
}

/// A node that went down during the period or since took jobs in it, so it is written as up.
Names conf_lines(std::string_view scontrol_output, Time since) {
  std::vector<slurm_conf::Line> printed;
  for (std::string& line : split(scontrol_output, '\n'))
    printed.push_back({"scontrol", std::move(line)});
  Names lines;
  for (slurm_conf::Line& line : slurm_conf::restate_scontrol(printed, since)) {
    if (!line.text.empty()) lines.push_back(std::move(line.text));
  }
  return lines;
}

/// One line for each run of nodes that are alike.
Names fold_nodes(const Names& lines) {
  constexpr std::string_view key = "NodeName=";
  const auto rest_of = [](const std::string& line) {
    return line.substr(std::min(line.find(' '), line.size()));
  };
  Names folded;
  for (auto line = lines.begin(); line != lines.end();) {
    if (!line->starts_with(key)) {
      folded.push_back(*line++);
      continue;
    }
    const std::string rest = rest_of(*line);
    Names hosts;
    for (; line != lines.end() && line->starts_with(key) && rest_of(*line) == rest; ++line) {
      hosts.push_back(line->substr(key.size(), line->size() - key.size() - rest.size()));
    }
    folded.push_back(std::string(key) + compress_hostlist(hosts) + rest);
  }
  return folded;
}

std::int64_t count_lines(const Names& lines, std::string_view start) {
  return std::ranges::count_if(lines,
                               [&](const std::string& line) { return line.starts_with(start); });
}

/// With those that slurmdbd keeps, which `scontrol show config` lacks.
void restate_licenses(Names& lines) {
  const NamedCounts totals =
      slurm_conf::licenses_in(slurm_output({"scontrol", "--local", "show", "licenses"}));
  if (totals.empty()) return;
  Names listed;
  for (const auto& [license, total] : totals)
    listed.push_back(license + ":" + std::to_string(total));
  std::erase_if(lines, [](const std::string& line) { return line.starts_with("Licenses="); });
  lines.insert(lines.begin(), "Licenses=" + join(listed));
}

/// Whether a table of sacctmgr has a value under `GrpTRESMins` or `GrpWall`.
bool has_budget(const std::string& text) {
  const Names rows = split(text, '\n');
  table::Fields header;
  table::Fields fields;
  for (const std::string& row : rows) {
    table::split_plain(row, "|", header.empty() ? header : fields);
    for (std::size_t at = 0; at < std::min(header.size(), fields.size()); ++at) {
      if ((header[at] == "GrpTRESMins" || header[at] == "GrpWall") && !fields[at].empty())
        return true;
    }
  }
  return false;
}

/// How far back the usage of earlier jobs matters. A quarter of it is left after two half-lives.
Seconds lead_s(const PriorityPolicy& priority, bool has_budgets) {
  const Seconds longest_s = (has_budgets ? 31 : 28) * day_s;
  if (!priority.multifactor || (priority.weight_fairshare == 0 && !has_budgets)) return 0;
  return priority.decay_half_life_s == 0 ? longest_s
                                         : std::min(2 * priority.decay_half_life_s, longest_s);
}

std::string sacctmgr_output(Names words) {
  words.insert(words.begin(), {"sacctmgr", "--readonly", "--parsable2"});
  return slurm_output(words);
}

/// What slurmdbd's `PrivateData` hides from this user. That of slurm.conf hides nothing from sacct.
struct Hidden {
  bool users = false;
  bool jobs = false;
  /// Slurm does not say whether jobs are hidden.
  bool perhaps_jobs = false;
  /// A job of anyone else shows that none is. Empty for a coordinator, who sees some in any case.
  std::string sole_user;
};

Hidden find_what_is_hidden() {
  if (geteuid() == 0) return {};
  const std::string whole = sacctmgr_output({"show", "config"});
  const std::string config = whole.substr(std::min(whole.find("SlurmDBD config"), whole.size()));
  const passwd* const user = getpwuid(geteuid());
  const std::string name = user == nullptr ? std::to_string(geteuid()) : user->pw_name;
  if (setting(config, "SlurmUser").starts_with(name + "(")) return {};
  const auto show_user = [](const std::string& whom, const std::string& format) {
    return std::string(trim(sacctmgr_output(
        {"--noheader", "show", "user", "names=" + whom, "withcoord", "format=" + format})));
  };
  const std::string rights = show_user(name, "AdminLevel,Coordinators");
  if (rights.starts_with("Operator") || rights.starts_with("Admin")) return {};
  // 26.05 prints the values of slurm.conf as slurmdbd's, and so has slurmdbd store in slurmdbd.
  if (setting(config, "StorageType").ends_with("slurmdbd")) {
    const bool is_coordinator = !rights.empty() && !rights.ends_with('|');
    return {.users = show_user("root", "User").empty(),
            .perhaps_jobs = true,
            .sole_user = is_coordinator ? "" : name};
  }
  const Names words = split(lower_case(setting(config, "PrivateData")));
  return {.users = contains(words, "users"), .jobs = contains(words, "jobs")};
}

class Capture {
 public:
  using Append = std::function<void(const char* name, std::string_view text)>;

  /// A brief one has no steps, and no earlier jobs than those that lasted into the period.
  Capture(const CaptureOptions& options, Append append, bool is_brief)
      : options_(options), append_(std::move(append)), is_brief_(is_brief) {}

  Captured run() {
    const std::string config = slurm_output({"scontrol", "--local", "show", "config"});
    const bool has_slurmdbd = setting(config, "AccountingStorageType").ends_with("slurmdbd");
    if (!has_slurmdbd && !options_.policy_only) {
      throw Error("this cluster has no slurmdbd to ask for its jobs: use sjpsim --journal instead");
    }
    cluster_ = setting(config, "ClusterName");
    const PriorityPolicy priority = write_conf(config);
    if (!options_.sjp_settings.empty()) append_("installed.toml", options_.sjp_settings);
    if (has_slurmdbd) note_hidden_rows();
    if (is_brief_) append_("PrivateData", lower_case(setting(config, "PrivateData")));
    const bool has_budgets = has_slurmdbd && write_accounts();
    if (!options_.policy_only) {
      const Time reach_at =
          is_brief_ ? write_brief_trace() : write_trace(lead_s(priority, has_budgets));
      if (hidden_.perhaps_jobs) {
        captured_.gaps.insert(
            captured_.gaps.begin(),
            "trace.sacct may lack other users' jobs (this Slurm does not tell its PrivateData)");
      }
      // A job waits for a reservation that begins before its limit would end.
      write_events("reservations.txt", "reservation", reservation_format, reach_at);
      write_events("events.txt", "event", event_format, reach_at);
    }
    if (!captured_.gaps.empty()) append_("partial.txt", join(captured_.gaps, "\n") + "\n");
    return captured_;
  }

 private:
  PriorityPolicy write_conf(const std::string& config) {
    const std::string nodes = slurm_output({"scontrol", "--local", "--all", "show", "nodes"});
    if (is_brief_) append_("nodes", nodes);
    Names lines = conf_lines(
        config + nodes + slurm_output({"scontrol", "--local", "--all", "show", "partitions"}),
        options_.period.since);
    restate_licenses(lines);
    captured_.nodes = count_lines(lines, "NodeName=");
    captured_.partitions = count_lines(lines, "PartitionName=");
    if (options_.anonymize) {
      for (std::string& line : lines) line = anonymiser_.conf_line(line);
    }
    const std::string text = join(fold_nodes(lines), "\n") + "\n";
    append_("slurm.conf", std::string(signature).append(before_since) +
                              stamp_text(options_.period.since) +
                              " UTC. It is not for slurmctld.\n" + text);
    if (setting(config, "TopologyPlugin").ends_with("tree")) {
      append_("topology.conf", slurm_output({"scontrol", "--local", "show", "topology"}));
    }
    return interpret_slurm_conf(slurm_conf_from_string(text), {.policy_only = true}).priority;
  }

  /// slurmdbd leaves these out without a word.
  void note_hidden_rows() {
    hidden_ = find_what_is_hidden();
    if (hidden_.jobs)
      captured_.gaps.emplace_back("trace.sacct lacks other users' jobs (PrivateData=jobs)");
    if (hidden_.users)
      captured_.gaps.emplace_back(
          "assoc.txt lacks other users and their limits (PrivateData=users)");
  }

  /// `column` is that of the user.
  void look_for_other_users(const std::string& rows, std::size_t column) {
    if (!hidden_.perhaps_jobs || hidden_.sole_user.empty()) return;
    table::Fields fields;
    for (const std::string& row : split(rows, '\n')) {
      table::split_plain(row, "|", fields);
      if (fields.size() > column && fields[column] != hidden_.sole_user)
        hidden_.perhaps_jobs = false;
    }
  }

  void write_table(const char* name, const std::string& text, bool rows_only = false) {
    append_(name, options_.anonymize ? anonymiser_.table(text, rows_only) : text);
  }

  /// Returns what it wrote: nothing, if this user may not see it.
  std::string write_if_allowed(const char* name, const Names& words, std::string text = {}) {
    try {
      text += sacctmgr_output(words);
    } catch (const AccessDenied&) {
      captured_.gaps.push_back(std::string(name) + " is missing (PrivateData)");
      return {};
    }
    write_table(name, text);
    return text;
  }

  /// Returns whether any has a budget.
  bool write_accounts() {
    const std::string qos =
        write_if_allowed("qos.txt", {"show", "qos", "format=" + std::string(qos_format)});
    const std::string associations = write_if_allowed(
        "assoc.txt",
        {"show", "assoc", "cluster=" + cluster_, "format=" + std::string(association_format)});
    if (options_.sjp_settings.empty() && qos.find("\nflex-") != npos)
      append_("installed.toml", assumed_lending);
    return has_budget(qos) || has_budget(associations);
  }

  /// Returns when the last job's time limit ends, or the period if that is later.
  Time write_trace(Seconds lead_s) {
    const Period period = options_.period;
    AccountingWindows windows({period.since - lead_s, period.until}, options_.on_window,
                              AccountingWindows::Detail::full, cluster_);
    Time reach_at = period.until;
    const Time now = std::time(nullptr);
    write_table("trace.sacct", *windows.next());
    while (const auto rows = windows.next()) {
      for (const std::string& row : split(*rows, '\n')) {
        const Period span = span_in(row, now);
        ++(span.since < period.since ? captured_.earlier_rows : captured_.job_rows);
        reach_at = std::max(reach_at, span.until);
      }
      look_for_other_users(*rows, user_column + added_columns);
      write_table("trace.sacct", *rows, true);
    }
    if (captured_.job_rows == 0)
      captured_.warnings.emplace_back("no job was submitted in the period");
    return reach_at;
  }

  /// Returns how far ahead a reservation may matter.
  Time write_brief_trace() {
    AccountingWindows windows(options_.period, options_.on_window,
                              AccountingWindows::Detail::present, cluster_);
    append_("trace.sacct", *windows.next());
    while (const auto rows = windows.next()) {
      look_for_other_users(*rows, user_column);
      append_("trace.sacct", *rows);
    }
    return options_.period.until + (31 * day_s);
  }

  /// Under our own header, so that the names of reservations are not taken for those of QOS.
  void write_events(const char* name, const char* kind, std::string_view format, Time until) {
    std::string header = join(split(format), "|");
    if (header.starts_with("Name|")) header.replace(0, sizeof "Name" - 1, "Reservation");
    write_if_allowed(name,
                     {"--noheader", "show", kind, "clusters=" + cluster_,
                      "start=" + stamp_text(std::max<Time>(options_.period.since, 1)),
                      "end=" + stamp_text(until), "format=" + std::string(format)},
                     header + "\n");
  }

  const CaptureOptions& options_;
  Append append_;
  bool is_brief_;
  Anonymiser anonymiser_;
  std::string cluster_;
  Hidden hidden_;
  Captured captured_;
};

}  // namespace

Captured capture_site(const CaptureOptions& options) {
  check_period(options.period);
  SiteFolder folder(options.folder);
  const auto append = [&folder](const char* name, std::string_view text) {
    folder.append(name, text);
  };
  Captured captured = Capture(options, append, false).run();
  folder.commit();
  return captured;
}

BriefCapture capture_briefly(Period period, const OnWindow& on_window) {
  BriefCapture brief;
  const auto append = [&brief](const char* name, std::string_view text) {
    brief.files[name] += text;
  };
  brief.gaps = Capture({.period = period, .on_window = on_window}, append, true).run().gaps;
  return brief;
}

Names captured_gaps(const std::string& folder) {
  const std::string path = std::filesystem::path(folder) / "partial.txt";
  if (access(path.c_str(), F_OK) != 0) return {};
  Names gaps;
  TextInput input = TextInput::open(path, settings_limits);
  while (const auto line = input.next_line()) {
    if (!trim(*line).empty()) gaps.push_back(printable(trim(*line)));
  }
  return gaps;
}

std::string partial_capture_text(const Names& gaps) {
  return "this is a partial capture, and an operator can make a whole one: " + join(gaps, "; ");
}

std::optional<Time> captured_since(const std::string& slurm_conf) {
  std::string line;
  std::getline(std::ifstream(slurm_conf), line);
  const std::string start = std::string(signature).append(before_since);
  if (!line.starts_with(start)) return std::nullopt;
  return parse_stamp(line.substr(start.size(), line.find(' ', start.size()) - start.size()));
}

}  // namespace sjp
