#include "io/traces/capture.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "io/slurm_conf/scontrol.hpp"
#include "io/slurm_conf/slurm_conf.hpp"
#include "io/traces/anonymiser.hpp"
#include "io/traces/node_events.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

constexpr std::string_view signature = "# Written by sjpsim capture";
constexpr std::array file_names = {"slurm.conf", "topology.conf",    "trace.sacct", "assoc.txt",
                                   "qos.txt",    "reservations.txt", "events.txt"};
constexpr std::string_view before_since = ", for the jobs since ";

constexpr std::string_view association_format =
    "Account,User,ParentName,Partition,Share,QOS,DefaultQOS,GrpJobs,GrpTRES,GrpSubmit,GrpWall,"
    "GrpTRESMins,GrpTRESRunMins,MaxJobs,MaxTRES,MaxTRESPerNode,MaxSubmit,MaxWall,MaxTRESMins";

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

/// Of earlier jobs, a quarter of the fair-share usage is left after two half-lives.
Seconds lead_s(const Names& conf_lines) {
  constexpr Seconds longest_s = 28 * day_s;
  const PriorityPolicy priority =
      interpret_slurm_conf(slurm_conf_from_string(join(conf_lines, "\n")), {.policy_only = true})
          .priority;
  if (!priority.multifactor || priority.weight_fairshare == 0) return 0;
  return priority.decay_half_life_s == 0 ? longest_s
                                         : std::min(2 * priority.decay_half_life_s, longest_s);
}

/// Under our own header, so that the names of reservations are not taken for those of QOS.
std::string events_table(const char* kind, std::string_view format, const std::string& cluster,
                         Period period) {
  std::string header = join(split(format), "|");
  if (header.starts_with("Name|")) header.replace(0, sizeof "Name" - 1, "Reservation");
  return header + "\n" +
         slurm_output({"sacctmgr", "--readonly", "--parsable2", "--noheader", "show", kind,
                       "clusters=" + cluster,
                       "start=" + stamp_text(std::max<Time>(period.since, 1)),
                       "end=" + stamp_text(period.until), "format=" + std::string(format)});
}

}  // namespace

Captured capture_site(const CaptureOptions& options) {
  check_period(options.period);
  SiteFolder folder(options.folder);
  Anonymiser anonymiser;
  const auto write_table = [&](const char* name, const std::string& text, bool rows_only) {
    folder.append(name, options.anonymize ? anonymiser.table(text, rows_only) : text);
  };

  const std::string config = slurm_output({"scontrol", "show", "config"});
  if (!setting(config, "AccountingStorageType").ends_with("slurmdbd")) {
    throw Error("this cluster has no slurmdbd to ask for its jobs: use sjpsim --journal instead");
  }
  Names lines = conf_lines(config + slurm_output({"scontrol", "--all", "show", "nodes"}) +
                               slurm_output({"scontrol", "--all", "show", "partitions"}),
                           options.period.since);
  Captured captured{.nodes = count_lines(lines, "NodeName="),
                    .partitions = count_lines(lines, "PartitionName=")};
  if (geteuid() != 0 && setting(config, "PrivateData").find("jobs") != std::string::npos) {
    captured.warnings.emplace_back(
        "under PrivateData=jobs, only an operator gets other users' jobs");
  }
  AccountingWindows windows({options.period.since - lead_s(lines), options.period.until},
                            options.on_window, AccountingWindows::Detail::full);
  if (options.anonymize) {
    for (std::string& line : lines) line = anonymiser.conf_line(line);
  }
  folder.append("slurm.conf",
                std::string(signature).append(before_since) + stamp_text(options.period.since) +
                    " UTC. It is not for slurmctld.\n" + join(fold_nodes(lines), "\n") + "\n");
  if (setting(config, "TopologyPlugin").ends_with("tree")) {
    folder.append("topology.conf", slurm_output({"scontrol", "show", "topology"}));
  }

  write_table("qos.txt", slurm_output({"sacctmgr", "--readonly", "--parsable2", "show", "qos"}),
              false);
  write_table("assoc.txt",
              slurm_output({"sacctmgr", "--readonly", "--parsable2", "show", "assoc",
                            "cluster=" + setting(config, "ClusterName"),
                            "format=" + std::string(association_format)}),
              false);
  const std::string cluster = setting(config, "ClusterName");
  write_table("reservations.txt",
              events_table("reservation", reservation_format, cluster, options.period), false);
  write_table("events.txt", events_table("event", event_format, cluster, options.period), false);
  write_table("trace.sacct", *windows.next(), false);
  while (const auto rows = windows.next()) {
    for (const std::string& row : split(*rows, '\n'))
      ++(AccountingWindows::submission_in(row) < options.period.since ? captured.earlier_rows
                                                                      : captured.job_rows);
    write_table("trace.sacct", *rows, true);
  }
  if (captured.job_rows == 0) captured.warnings.emplace_back("no job was submitted in the period");
  folder.commit();
  return captured;
}

std::optional<Time> captured_since(const std::string& slurm_conf) {
  std::string line;
  std::getline(std::ifstream(slurm_conf), line);
  const std::string start = std::string(signature).append(before_since);
  if (!line.starts_with(start)) return std::nullopt;
  return parse_stamp(line.substr(start.size(), line.find(' ', start.size()) - start.size()));
}

}  // namespace sjp
