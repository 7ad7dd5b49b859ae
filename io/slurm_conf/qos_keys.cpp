#include "io/slurm_conf/qos_keys.hpp"

#include <map>

#include "model/slurm/tres_parse.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

class QosValue {
 public:
  QosValue(std::string_view key, std::string_view text) : key_(key), text_(text) {}

  template <class Parsed>
  Parsed require(std::optional<Parsed> parsed, const char* wanted) const {
    if (parsed) return *std::move(parsed);
    throw UsageError(std::string(key_) + " of a QOS must be " + wanted + ", not " +
                     quoted_text(text_));
  }
  [[nodiscard]] std::int32_t cap() const {
    return text_ == "-1" ? no_cap : require(parse_count(text_), "a count, or -1 for no limit");
  }
  [[nodiscard]] Seconds duration_s() const {
    return require(parse_slurm_duration(text_), "a time such as 2-00:00:00");
  }

 private:
  std::string_view key_;
  std::string_view text_;
};

std::int32_t* count_named(Qos& qos, const std::string& name) {
  const std::map<std::string, std::int32_t*> counts = {
      {"maxjobs", &qos.limits.jobs_per_user}, {"maxjobspu", &qos.limits.jobs_per_user},
      {"maxjobspa", &qos.jobs_per_account},   {"grpjobs", &qos.limits.group_jobs},
      {"grpcpus", &qos.limits.group_cpus},    {"maxcpusperjob", &qos.limits.cpus_per_job},
      {"maxcpuspu", &qos.cpu_caps.per_user},  {"maxcpuspa", &qos.cpu_caps.per_account}};
  const auto found = counts.find(name);
  return found == counts.end() ? nullptr : found->second;
}

/// Each resource that the list names, with `no_cap` for one whose limit it lifts.
NamedCounts amounts_in(const std::string& list, const QosValue& value) {
  const char* const wanted = "a list such as cpu=400,gres/gpu=8, where -1 lifts a limit";
  const NamedCounts amounts = value.require(parse_amounts(list), wanted);
  value.require(list.empty() ? std::nullopt : std::optional(true), wanted);
  NamedCounts all;
  for (const std::string& item : split(list)) {
    const std::string tres = item.substr(0, item.find('='));
    const bool is_known =
        tres.find('/') != npos || contains({"cpu", "mem", "node", "billing"}, tres);
    value.require(is_known && item != tres ? std::optional(true) : std::nullopt, wanted);
    const auto amount = std::ranges::find(amounts, tres, &NamedCount::name);
    all.push_back({tres, amount == amounts.end() ? no_cap : amount->count});
  }
  return all;
}

void lift_all(Qos& qos, const TresLimit& kind) {
  std::erase_if(qos.limits.others, [&](const TresLimit& old) {
    return old.scope == kind.scope && old.run_minutes == kind.run_minutes;
  });
  set_limit(qos, {kind.scope, "cpu", kind.run_minutes, no_cap});
}

bool set_limits(Qos& qos, const TresLimit& kind, const QosValue& value, std::string_view text) {
  if (text == "-1" && kind.tres.empty()) {
    lift_all(qos, kind);
    return false;
  }
  bool is_set = false;
  const std::string prefix = kind.tres.empty() ? "" : kind.tres + "=";
  for (const auto& [tres, most] : amounts_in(prefix + lower_case(text), value)) {
    set_limit(qos, {kind.scope, tres, kind.run_minutes, most});
    is_set = is_set || most != no_cap;
  }
  return is_set;
}

bool set_further_limits(Limits& limits, FurtherLimit::Key key, const QosValue& value,
                        std::string_view text) {
  NamedCounts amounts;
  if (text == "-1") {
    std::erase_if(limits.further, [key](const FurtherLimit& old) { return old.key == key; });
  } else if (key == FurtherLimit::Key::grp_tres_mins) {
    amounts = amounts_in(lower_case(text), value);
  } else if (key == FurtherLimit::Key::grp_wall) {
    const Seconds wall_s = value.duration_s();
    amounts = {{"", wall_s == unlimited ? no_cap : wall_s / minute_s}};
  } else {
    amounts = {{"", value.cap()}};
  }
  bool is_set = false;
  for (const NamedCount& one : amounts) {
    std::erase_if(limits.further,
                  [&](const FurtherLimit& old) { return old.key == key && old.tres == one.name; });
    if (one.count != no_cap) limits.further.push_back({key, one.name, one.count});
    is_set = is_set || one.count != no_cap;
  }
  return is_set;
}

bool set_other_field(Qos& qos, const std::string& name, const QosValue& value,
                     std::string_view text) {
  if (name == "priority") {
    qos.priority = value.require(parse_number<std::uint32_t>(text), "a whole number");
  } else if (name == "usagefactor") {
    const auto factor = parse_number<double>(text);
    qos.usage_factor =
        value.require(factor >= 0 && factor < 1e9 ? factor : std::nullopt, "a number");
  } else if (name == "flags") {
    const Names flags = split(text == "-1" ? "" : text);
    const auto is_known = [&](const std::string& flag) {
      return is_modelled_flag(flag) || qos.has_flag(flag);
    };
    qos.flags = value.require(
        std::ranges::all_of(flags, is_known) ? std::optional(flags) : std::nullopt,
        "some of OverPartQOS, NoDecay, UsageFactorSafe and DenyOnLimit, or -1 for none");
  } else if (name == "preempt") {
    qos.preempts = split(lower_case(text));
  } else if (name == "preemptmode") {
    qos.preempt_mode = preempt_mode_among(split(lower_case(text)));
  } else if (name == "gracetime") {
    qos.grace_s = text.find(':') == npos ? value.cap() : value.duration_s();
  } else if (name == "preemptexempttime") {
    qos.preempt_exempt_s = value.duration_s();
    if (qos.preempt_exempt_s == unlimited) qos.preempt_exempt_s.reset();
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::string sacctmgr_name(std::string name) {
  static const std::map<std::string, std::string> aliases = {{"parname", "parentname"},
                                                             {"parent", "parentname"},
                                                             {"fairshare", "share"},
                                                             {"shares", "share"},
                                                             {"defaultqos", "defqos"},
                                                             {"qoslevel", "qos"},
                                                             {"maxtresperjob", "maxtres"},
                                                             {"maxwalldurationperjob", "maxwall"},
                                                             {"maxcpus", "maxcpusperjob"},
                                                             {"minpriothres", "minpriothresh"},
                                                             {"minpriothreshold", "minpriothresh"},
                                                             {"usagethreshold", "usagethres"}};
  if (const auto found = aliases.find(name); found != aliases.end()) return found->second;
  if (name.ends_with("peruser")) name.replace(name.rfind("peruser"), name.size(), "pu");
  if (name.ends_with("peraccount")) name.replace(name.rfind("peraccount"), name.size(), "pa");
  return name;
}

std::optional<TresLimit> tres_limit_named(const std::string& name) {
  using enum TresLimit::Scope;
  // Older versions had a column for each resource.
  static const std::map<std::string, TresLimit> columns = {
      {"grptres", {group}},
      {"grptresrunmins", {group, "", true}},
      {"maxtres", {job}},
      {"maxtrespu", {user}},
      {"maxtrespa", {account}},
      {"maxtresrunminspu", {user, "", true}},
      {"maxtresrunminspa", {account, "", true}},
      {"grpnodes", {group, "node"}},
      {"grpmem", {group, "mem"}},
      {"grpcpurunmins", {group, "cpu", true}},
      {"maxnodes", {job, "node"}},
      {"maxnodespu", {user, "node"}}};
  const auto found = columns.find(name);
  return found == columns.end() ? std::nullopt : std::optional(found->second);
}

FurtherLimit::Key further_limit_named(std::string name) {
  using enum FurtherLimit::Key;
  static const std::map<std::string, FurtherLimit::Key> keys = {
      {"grpsubmit", grp_submit_jobs},        {"maxsubmitpa", submit_jobs_per_account},
      {"maxsubmitpu", submit_jobs_per_user}, {"maxsubmit", submit_jobs_per_user},
      {"grpaccrue", grp_jobs_accrue},        {"maxaccruepa", jobs_accrue_per_account},
      {"maxaccruepu", jobs_accrue_per_user}, {"maxaccrue", jobs_accrue_per_user},
      {"grptresmins", grp_tres_mins},        {"grpwall", grp_wall},
      {"maxtresmins", tres_mins_per_job},    {"maxtrespernode", tres_per_node},
      {"mintres", min_tres_per_job}};
  // sacctmgr's headings leave these out of some names.
  for (const std::string_view word : {"jobs", "perjob"}) {
    if (const std::size_t at = name.find(word); at != npos) name.erase(at, word.size());
  }
  const auto found = keys.find(name);
  return found == keys.end() ? unknown : found->second;
}

bool is_modelled_flag(std::string_view flag) {
  return contains({"denyonlimit", "overpartqos", "nodecay", "usagefactorsafe"}, lower_case(flag));
}

bool set_qos_field(Qos& qos, std::string_view key, std::string_view value) {
  const std::string name = sacctmgr_name(lower_case(key));
  const QosValue parsed(key, value);
  if (std::int32_t* const count = count_named(qos, name)) {
    *count = parsed.cap();
    return *count != no_cap;
  }
  if (const auto limit = tres_limit_named(name)) return set_limits(qos, *limit, parsed, value);
  if (const FurtherLimit kind = {further_limit_named(name)};
      kind.is_budget() || kind.is_on_accrual())
    return set_further_limits(qos.limits, kind.key, parsed, value);
  if (name == "maxwall") {
    qos.limits.max_wall_s = parsed.duration_s();
    return qos.limits.max_wall_s != unlimited;
  }
  if (set_other_field(qos, name, parsed, value)) return false;
  throw UsageError(
      quoted_text(key) + " is not a key of a QOS that is simulated; the nearest is " +
      nearest_name(key,
                   split("Priority,UsageFactor,MaxJobsPerUser,MaxJobsPerAccount,GrpJobs,MaxWall,"
                         "GrpTRES,MaxTRESPerJob,MaxTRESPerUser,MaxTRESPerAccount,GrpTRESRunMins,"
                         "GrpTRESMins,GrpWall,GrpJobsAccrue,MaxJobsAccruePerUser,"
                         "MaxJobsAccruePerAccount,Flags,"
                         "MaxTRESRunMinsPerUser,Preempt,PreemptMode,GraceTime,PreemptExemptTime")));
}

}  // namespace sjp
