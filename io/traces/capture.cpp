#include "io/traces/capture.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "conf/slurm/scontrol.hpp"
#include "io/traces/aliases.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

constexpr std::string_view signature = "# Written by sjpsim capture";
constexpr std::array<const char*, 5> file_names = {"slurm.conf", "topology.conf", "trace.sacct",
                                                   "assoc.txt", "qos.txt"};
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

}  // namespace

Captured capture_site(const CaptureOptions& options) {
  AccountingWindows windows(options.period, options.on_window);
  SiteFolder folder(options.folder);
  Aliases aliases;
  const auto write_table = [&](const char* name, const std::string& text, bool rows_only) {
    folder.append(name, options.anonymize ? aliases.table(text, rows_only) : text);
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
  if (options.anonymize) {
    for (std::string& line : lines) line = aliases.conf_line(line);
  }
  folder.append("slurm.conf", std::string(signature) + ", for the jobs since " +
                                  stamp_text(options.period.since) +
                                  " UTC. It is not for slurmctld.\n" +
                                  join(fold_nodes(lines), "\n") + "\n");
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
  write_table("trace.sacct", *windows.next(), false);
  while (const auto rows = windows.next()) {
    captured.job_rows += std::ranges::count(*rows, '\n');
    write_table("trace.sacct", *rows, true);
  }
  if (captured.job_rows == 0) captured.warnings.emplace_back("no job was submitted in the period");
  folder.commit();
  return captured;
}

}  // namespace sjp
