#include "io/traces/sacctmgr.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "io/traces/table/row_reader.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

/// sacctmgr's headings differ from the names that `format=` takes, and between versions.
std::string usual_name(std::string name) {
  static const std::map<std::string, std::string> aliases = {
      {"parname", "parentname"},    {"parent", "parentname"},
      {"fairshare", "share"},       {"shares", "share"},
      {"defaultqos", "defqos"},     {"qoslevel", "qos"},
      {"maxtresperjob", "maxtres"}, {"maxwalldurationperjob", "maxwall"},
      {"maxcpus", "maxcpusperjob"}};
  if (const auto found = aliases.find(name); found != aliases.end()) return found->second;
  if (name.ends_with("peruser")) name.replace(name.rfind("peruser"), name.size(), "pu");
  if (name.ends_with("peraccount")) name.replace(name.rfind("peraccount"), name.size(), "pa");
  return name;
}

bool is_limit(std::string_view name) {
  return name.starts_with("grp") || name.starts_with("max") || name.starts_with("min");
}

bool describe_column(table::Column& column) {
  static const Names words = {
      "account",  "cluster",    "defqos",      "gracetime",         "id",
      "name",     "parentname", "partition",   "preemptexempttime", "preemptmode",
      "priority", "share",      "usagefactor", "usagethres",        "limitfactor",
      "user"};
  static const Names lists = {"flags", "preempt", "qos"};
  column.name = usual_name(column.name);
  column.used =
      contains(words, column.name) || contains(lists, column.name) || is_limit(column.name);
  if (!column.used) return false;
  column.shape = column.name.find("tres") != std::string::npos ? table::Shape::tres
                 : contains(lists, column.name)                ? table::Shape::list
                                                               : table::Shape::word;
  return true;
}

/// A table of sacctmgr, a row at a time. A row that cannot be read is an error, since leaving one
/// out would change everyone's shares.
class Records {
 public:
  Records(TextInput input, const std::string& key_column, const std::string& command,
          Names& warnings)
      : rows_(std::move(input), describe_column), warnings_(warnings) {
    if (!rows_.layout().find(lower_case(key_column))) {
      throw Error(rows_.name() + " is missing a header with the column " + key_column + ": run " +
                  command);
    }
  }

  bool next() {
    row_ = rows_.next();
    if (row_ != nullptr && !row_->fault.empty()) refuse(std::string(row_->fault));
    if (row_ != nullptr && !row_->repair.empty()) warn(origin() + ": " + std::string(row_->repair));
    return row_ != nullptr;
  }

  [[noreturn]] void refuse(const std::string& why) const { throw Error(origin() + ": " + why); }

  [[nodiscard]] std::string origin() const {
    return rows_.name() + ":" + std::to_string(row_->line);
  }

  void warn(const std::string& text) {
    constexpr std::size_t max_warnings = 200;
    if (warnings_.size() < max_warnings && !contains(warnings_, text)) warnings_.push_back(text);
  }

  [[nodiscard]] const std::string& name() const { return rows_.name(); }
  [[nodiscard]] bool has(std::string_view column) const {
    return rows_.layout().find(column).has_value();
  }

  [[nodiscard]] std::string_view raw(std::string_view column) const {
    const auto position = rows_.layout().find(column);
    return position ? row_->fields[*position] : "";
  }

  [[nodiscard]] std::string text(std::string_view column) const {
    const std::string_view value = trim(raw(column));
    if (rows_.layout().fixed_width && value.ends_with('+')) {
      refuse(quoted_text(value) + " is cut short by its column's width: use sacctmgr -P");
    }
    return std::string(value);
  }

  /// Slurm keeps the names of accounts and QOS in lower case.
  [[nodiscard]] std::string lowered(std::string_view column) const {
    return lower_case(text(column));
  }

  template <class Parse, class Value>
  Value read(std::string_view column, Parse parse, Value otherwise) const {
    const std::string value = text(column);
    if (value.empty() || value == "-1") return otherwise;
    const auto parsed = parse(value);
    if (!parsed) refuse(std::string(column) + " cannot be read: " + quoted_text(value));
    return *parsed;
  }

  [[nodiscard]] std::int32_t cap(std::string_view column) const {
    return read(column, parse_count, no_cap);
  }

  /// Of a list of TRES, or of the column that older versions had instead.
  [[nodiscard]] std::int32_t cpu_cap(std::string_view tres_column,
                                     std::string_view old_column) const {
    return read(
               tres_column, [](std::string_view cell) { return parse_tres(cell); }, TresText{})
        .cpus.value_or(cap(old_column));
  }

  /// `jobs_column` counts one user's running jobs.
  Limits limits(std::string_view jobs_column, const std::string& owner) {
    static const Names modelled = {"grpcpus",   "grpjobs",   "maxcpusperjob",
                                   "maxcpuspu", "maxcpuspa", "maxjobs",
                                   "maxjobspu", "maxjobspa", "maxwall"};
    static const Names modelled_for_cpus = {"grptres", "maxtres", "maxtrespu", "maxtrespa"};
    Limits found{.group_cpus = cpu_cap("grptres", "grpcpus"),
                 .group_jobs = cap("grpjobs"),
                 .cpus_per_job = cpu_cap("maxtres", "maxcpusperjob"),
                 .jobs_per_user = cap(jobs_column),
                 .max_wall_s = read("maxwall", parse_slurm_duration, unlimited)};
    for (const table::Column& column : rows_.layout().columns) {
      const std::string& name = column.name;
      const std::string value = is_limit(name) ? lowered(name) : "";
      const bool only_cpus = value.starts_with("cpu=") && value.find(',') == std::string::npos;
      if (value.empty() || contains(modelled, name) ||
          (only_cpus && contains(modelled_for_cpus, name)))
        continue;
      const bool submissions = name.find("submit") != std::string::npos;
      const bool accrual = name.find("accrue") != std::string::npos;
      (submissions ? found.caps_submissions
       : accrual   ? found.caps_accrual
                   : found.caps_more) = true;
      // A trace's jobs were all accepted, so caps on submissions have had their effect.
      if (submissions) continue;
      warn(column.heading + " of " + owner + " is not modelled" +
           (contains(modelled_for_cpus, name) ? ", except for CPUs" : ""));
    }
    return found;
  }

 private:
  table::RowReader rows_;
  const table::Row* row_ = nullptr;
  Names& warnings_;
};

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
                          .limits = records.limits("maxjobs", "associations")};
  if (!records.text("priority").empty()) records.warn("Priority of associations is not modelled");
  if (association.account.empty()) records.refuse("Account has no value");
  if (association.user.empty()) association.parent = records.lowered("parentname");
  // Older versions print the number that stands for `parent`.
  association.shares_of_parent = contains({"parent", "2147483647"}, records.lowered("share"));
  if (!association.shares_of_parent) {
    association.shares = records.read("share", parse_whole, std::uint32_t{1});
  }
  return association;
}

void refuse_loops(const std::vector<Association>& associations, const std::string& file) {
  constexpr int max_depth = 100;
  std::map<std::string_view, std::string_view> parents;
  for (const Association& one : associations) {
    if (!one.parent.empty()) parents[one.account] = one.parent;
  }
  for (const auto& [account, parent] : parents) {
    int depth = 0;
    for (auto above = parents.find(parent); above != parents.end();
         above = parents.find(above->second)) {
      if (++depth > max_depth)
        throw Error(file + ": the parents of " + quoted_text(account) + " form a loop");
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

}  // namespace

std::vector<Association> read_associations(TextInput input, Names& warnings,
                                           std::string_view cluster) {
  Records records(std::move(input), "Account",
                  "sacctmgr -P show assoc format=Account,User,ParentName,Share", warnings);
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
  Records records(std::move(input), "Name", "sacctmgr -P show qos", warnings);
  std::vector<Qos> all;
  while (records.next()) {
    Qos qos{.name = records.lowered("name"),
            .priority = records.read("priority", parse_whole, std::uint32_t{0}),
            .usage_factor = records.read("usagefactor", parse_factor, 1.0),
            .cpu_caps = {records.cpu_cap("maxtrespu", "maxcpuspu"),
                         records.cpu_cap("maxtrespa", "maxcpuspa")},
            .jobs_per_account = records.cap("maxjobspa"),
            .limits = records.limits("maxjobspu", "QOS")};
    if (qos.name.empty()) records.refuse("Name has no value");
    for (const std::string& flag : split(records.text("flags"))) {
      if (equal_ignoring_case(flag, "DenyOnLimit")) {
        qos.deny_on_limit = true;
      } else {
        records.warn("the QOS flag " + printable(flag) + " is not modelled");
      }
    }
    for (const char* column : {"Preempt", "UsageThres", "LimitFactor"}) {
      if (!records.text(lower_case(column)).empty())
        records.warn(column + std::string(" of QOS is not modelled"));
    }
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
