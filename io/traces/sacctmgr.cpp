#include "io/traces/sacctmgr.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "io/slurm_conf/qos_keys.hpp"
#include "io/traces/table/records.hpp"
#include "io/traces/table/row_reader.hpp"
#include "model/slurm/cluster.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

using table::Records;

bool is_limit(std::string_view name) {
  return name.starts_with("grp") || name.starts_with("max") || name.starts_with("min");
}

bool describe_sacctmgr_column(table::Column& column) {
  static const Names words = {
      "account", "cluster", "defqos", "gracetime", "id", "name", "parentname", "partition",
      "preemptexempttime", "preemptmode", "priority", "share", "usagefactor", "usagethres",
      "limitfactor", "user",
      // Of sshare.
      "rawshares", "normshares", "rawusage", "normusage", "effectvusage", "levelfs"};
  static const Names lists = {"flags", "preempt", "qos"};
  column.name = sacctmgr_name(column.name);
  column.used =
      contains(words, column.name) || contains(lists, column.name) || is_limit(column.name);
  if (!column.used) return false;
  column.shape = column.name.find("tres") != std::string::npos ? table::Shape::tres
                 : contains(lists, column.name)                ? table::Shape::list
                                                               : table::Shape::word;
  return true;
}

std::int32_t cap(const Records& records, std::string_view column) {
  return records.read(column, parse_count, no_cap);
}

/// Of a list of TRES, or of the column that older versions had instead.
std::int32_t cpu_cap(const Records& records, std::string_view tres_column,
                     std::string_view old_column) {
  for (const auto& [name, amount] : records.read(tres_column, parse_amounts, NamedCounts())) {
    if (name == "cpu") return static_cast<std::int32_t>(std::min<std::int64_t>(amount, no_cap));
  }
  return cap(records, old_column);
}

/// Adds what a column limits beyond CPUs now. False if the simulator does not model the column.
bool add_tres_limits(const Records& records, const std::string& column, Limits& limits) {
  const std::optional<TresLimit> kind = tres_limit_named(column);
  if (!kind) return false;
  TresLimit limit = *kind;
  const auto parse = [prefix = limit.tres.empty() ? "" : limit.tres + "="](
                         const std::string& cell) { return parse_amounts(prefix + cell); };
  for (const auto& [name, amount] : records.read(column, parse, NamedCounts())) {
    if (name == "cpu" && !limit.run_minutes) continue;
    limit.tres = name;
    limit.most = amount;
    limits.others.push_back(limit);
  }
  return true;
}

/// False if the simulator does not model the column.
bool add_further_limits(const Records& records, const std::string& column, Limits& limits) {
  const FurtherLimit::Key key = further_limit_named(column);
  if (key == FurtherLimit::Key::unknown) {
    limits.further.emplace_back();
  } else if (key == FurtherLimit::Key::grp_wall) {
    const Seconds wall_s = records.read(column, parse_slurm_duration, unlimited);
    if (wall_s != unlimited) limits.further.push_back({key, "", wall_s / minute_s});
  } else if (column.find("tres") == npos) {
    const std::int32_t most = cap(records, column);
    if (most != no_cap) limits.further.push_back({key, "", most});
  } else {
    for (const auto& [name, amount] : records.read(column, parse_amounts, NamedCounts()))
      limits.further.push_back({key, name, amount});
  }
  // A trace's jobs were all accepted, so caps on submissions have had their effect.
  const FurtherLimit kind = {key};
  return kind.is_on_submissions() || kind.is_on_accrual() || kind.is_budget();
}

Limits read_limits(Records& records, const std::string& owner) {
  static const Names with_fields = {"grpcpus",   "grpjobs",      "maxcpusperjob", "maxcpuspu",
                                    "maxcpuspa", "maxjobs",      "maxjobspu",     "maxjobspa",
                                    "maxwall",   "minpriothresh"};
  // For a QOS, sacctmgr prints the one under either name.
  Limits found{.group_cpus = cpu_cap(records, "grptres", "grpcpus"),
               .group_jobs = cap(records, "grpjobs"),
               .cpus_per_job = cpu_cap(records, "maxtres", "maxcpusperjob"),
               .jobs_per_user = std::min(cap(records, "maxjobs"), cap(records, "maxjobspu")),
               .max_wall_s = records.read("maxwall", parse_slurm_duration, unlimited)};
  for (const table::Column& column : records.columns()) {
    const std::string& name = column.name;
    if (!is_limit(name) || records.text(name).empty() || contains(with_fields, name) ||
        add_tres_limits(records, name, found) || add_further_limits(records, name, found))
      continue;
    records.warn(column.heading + " of " + owner + " is not modelled");
  }
  return found;
}

void read_preemption(Records& records, Qos& qos) {
  qos.preempts = split(records.lowered("preempt"));
  qos.grace_s = records.read("gracetime", parse_slurm_duration, Seconds{0});
  if (!records.text("preemptexempttime").empty()) {
    qos.preempt_exempt_s = records.read("preemptexempttime", parse_slurm_duration, Seconds{0});
    // To Slurm, an endless one is none.
    if (qos.preempt_exempt_s == unlimited) qos.preempt_exempt_s.reset();
  }
  const Names modes = split(records.lowered("preemptmode"));
  qos.preempt_mode = preempt_mode_among(modes);
  qos.preempts_by_priority = contains(modes, "within") || contains(modes, "priority");
  if (qos.preempts_by_priority)
    records.warn("PreemptMode=WITHIN or PRIORITY of QOS is not modelled");
}

/// Any 32 bits, also as a spreadsheet writes them.
std::optional<std::uint32_t> parse_whole(std::string_view text) {
  const double number = parse_number<double>(text).value_or(-1);
  if (number < 0 || number > UINT32_MAX || number != std::floor(number)) return std::nullopt;
  return static_cast<std::uint32_t>(number);
}

Association read_association(Records& records) {
  Association association{.account = records.lowered("account"),
                          .user = records.text("user"),
                          .partition = records.text("partition"),
                          .default_qos = records.lowered("defqos"),
                          .qos = split(records.lowered("qos")),
                          .limits = read_limits(records, "associations")};
  if (!records.text("priority").empty()) records.warn("Priority of associations is not modelled");
  if (!records.text("minpriothresh").empty())
    records.warn("MinPrioThresh of associations is not modelled");
  if (association.account.empty()) records.refuse("Account has no value");
  if (association.user.empty()) association.parent = records.lowered("parentname");
  // sshare's FairShare is a factor. Older versions print the number that stands for `parent`.
  const char* const shares = records.has("rawshares") ? "rawshares" : "share";
  association.shares_of_parent = contains({"parent", "2147483647"}, records.lowered(shares));
  if (!association.shares_of_parent) {
    association.shares = records.read(shares, parse_whole, std::uint32_t{1});
  }
  return association;
}

void refuse_loops(const std::vector<Association>& associations, const std::string& file) {
  std::map<std::string_view, std::string_view> parents;
  for (const Association& one : associations) {
    if (!one.parent.empty()) parents[one.account] = one.parent;
  }
  constexpr int on_the_way = -1;
  std::map<std::string_view, int> depths;
  for (const auto& [account, parent] : parents) {
    std::vector<std::string_view> unknown;
    std::string_view above = account;
    for (; parents.contains(above) && depths.try_emplace(above, on_the_way).second;
         above = parents[above])
      unknown.push_back(above);
    int depth = parents.contains(above) ? depths[above] : 0;
    if (depth == on_the_way)
      throw Error(file + ": the parents of " + quoted_text(above) + " form a loop");
    for (; !unknown.empty(); unknown.pop_back()) depths[unknown.back()] = ++depth;
    if (depth > max_account_depth) {
      throw Error(file + ": " + quoted_text(account) + " lies below more than the limit of " +
                  counted(max_account_depth, "account"));
    }
  }
}

void warn_of_orphans(const std::vector<Association>& associations, Records& records) {
  std::set<std::string_view> accounts = {"root"};
  for (const Association& one : associations) {
    if (one.user.empty()) accounts.insert(one.account);
  }
  const auto is_orphan = [&](const Association& one) {
    return one.user.empty() && one.account != "root" && !accounts.contains(one.parent);
  };
  const auto first = std::ranges::find_if(associations, is_orphan);
  if (first == associations.end()) return;
  records.warn(records.name() + " does not list the parent of " +
               counted(std::ranges::count_if(associations, is_orphan), "account") + ", such as " +
               quoted_text(first->account));
}

std::optional<double> parse_factor(std::string value) {
  std::ranges::replace(value, ',', '.');
  const auto factor = parse_number<double>(value);
  return factor && *factor >= 0 && *factor < 1e9 ? factor : std::nullopt;
}

void refuse_dump(TextInput& input, const std::string& command) {
  const std::string start = "\n" + lower_case(input.peek());
  for (const char* kind : {"cluster - ", "parent - ", "qos - "}) {
    for (const char* line_end : {"\n", "\r"}) {
      if (start.find(std::string(line_end) + kind) == npos) continue;
      throw Error(input.name() + " is a file of `sacctmgr dump`, which sjpsim does not read: run " +
                  command);
    }
  }
}

}  // namespace

std::vector<Association> read_associations(TextInput input, Names& warnings,
                                           std::string_view cluster) {
  const std::string command = "sacctmgr -P show assoc format=" + std::string(association_format);
  refuse_dump(input, command);
  Records records(std::move(input), describe_sacctmgr_column, {"Account"}, command, warnings);
  std::map<std::string, std::vector<Association>> by_cluster;
  std::optional<std::string> chosen;
  // `show assoc tree` indents each account by its depth.
  Names ancestors;
  bool has_hierarchy = records.has("parentname");
  while (records.next()) {
    Association association = read_association(records);
    if (!records.has("parentname") && association.user.empty()) {
      const std::size_t depth = records.raw("account").find_first_not_of(' ');
      ancestors.resize(std::min(depth, ancestors.size()));
      has_hierarchy = has_hierarchy || !ancestors.empty();
      if (association.account != "root")
        association.parent = ancestors.empty() ? "root" : ancestors.back();
      if (depth == ancestors.size()) ancestors.push_back(association.account);
    }
    const std::string own_cluster = records.lowered("cluster");
    if (!chosen || equal_ignoring_case(own_cluster, cluster)) chosen = own_cluster;
    by_cluster[own_cluster].push_back(std::move(association));
  }
  if (!has_hierarchy && chosen)
    records.warn(records.name() + " has no ParentName column, so all accounts stand under root");
  if (!records.has("share") && !records.has("rawshares") && chosen)
    records.warn(records.name() + " has no Share column, so all shares are 1");
  if (by_cluster.size() > 1) {
    records.warn(records.name() + " holds several clusters, and only " + quoted_text(*chosen) +
                 " is read");
  }
  std::vector<Association> associations = std::move(by_cluster[chosen.value_or("")]);
  if (associations.empty())
    records.warn(records.name() + " has no rows, so accounts have equal shares");
  refuse_loops(associations, records.name());
  warn_of_orphans(associations, records);
  return associations;
}

std::vector<Qos> read_qos(TextInput input, Names& warnings) {
  const std::string command = "sacctmgr -P show qos";
  refuse_dump(input, command);
  Records records(std::move(input), describe_sacctmgr_column, {"Name"}, command, warnings);
  std::vector<Qos> all;
  while (records.next()) {
    Qos qos{.name = records.lowered("name"),
            .priority = records.read("priority", parse_whole, std::uint32_t{0}),
            .usage_factor = records.read("usagefactor", parse_factor, 1.0),
            .cpu_caps = {cpu_cap(records, "maxtrespu", "maxcpuspu"),
                         cpu_cap(records, "maxtrespa", "maxcpuspa")},
            .jobs_per_account = cap(records, "maxjobspa"),
            .limits = read_limits(records, "QOS")};
    if (qos.name.empty()) records.refuse("Name has no value");
    qos.flags = split(records.text("flags"));
    for (const std::string& flag : qos.flags) {
      if (!is_modelled_flag(flag))
        records.warn("the QOS flag " + printable(flag) + " is not modelled");
    }
    if (!records.text("limitfactor").empty())
      qos.limit_factor = records.read("limitfactor", parse_factor, 1.0);
    if (!records.text("usagethres").empty())
      qos.usage_threshold = records.read("usagethres", parse_factor, 0.0);
    if (!records.text("minpriothresh").empty())
      qos.min_prio_threshold = records.read("minpriothresh", parse_whole, std::uint32_t{0});
    for (const char* column : {"UsageThres", "LimitFactor", "MinPrioThresh"}) {
      if (!records.text(lower_case(column)).empty())
        records.warn(column + std::string(" of QOS is not modelled"));
    }
    read_preemption(records, qos);
    all.push_back(std::move(qos));
  }
  return all;
}

std::vector<Association> read_associations(const std::string& path, Names& warnings,
                                           std::string_view cluster) {
  return read_associations(TextInput::open(path, settings_limits), warnings, cluster);
}

std::vector<Qos> read_qos(const std::string& path, Names& warnings) {
  return read_qos(TextInput::open(path, settings_limits), warnings);
}

}  // namespace sjp
