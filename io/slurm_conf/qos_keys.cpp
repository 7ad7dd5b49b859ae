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

bool set_limits(Qos& qos, TresLimit limit, const QosValue& value, std::string_view text) {
  const std::string list =
      lower_case(limit.tres.empty() ? std::string(text) : limit.tres + "=" + std::string(text));
  const char* const wanted = "a list such as cpu=400,gres/gpu=8, where -1 lifts a limit";
  const NamedCounts amounts = value.require(parse_amounts(list), wanted);
  value.require(list.empty() ? std::nullopt : std::optional(true), wanted);
  for (const std::string& item : split(list)) {
    limit.tres = item.substr(0, item.find('='));
    const bool is_known =
        limit.tres.find('/') != npos || contains({"cpu", "mem", "node", "billing"}, limit.tres);
    value.require(is_known && item != limit.tres ? std::optional(true) : std::nullopt, wanted);
    const auto amount = std::ranges::find(amounts, limit.tres, &NamedCount::name);
    limit.most = amount == amounts.end() ? no_cap : amount->count;
    set_limit(qos, limit);
  }
  return !amounts.empty();
}

bool set_other_field(Qos& qos, const std::string& name, const QosValue& value,
                     std::string_view text) {
  if (name == "priority") {
    qos.priority = value.require(parse_number<std::uint32_t>(text), "a whole number");
  } else if (name == "usagefactor") {
    const auto factor = parse_number<double>(text);
    qos.usage_factor =
        value.require(factor >= 0 && factor < 1e9 ? factor : std::nullopt, "a number");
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

bool set_qos_field(Qos& qos, std::string_view key, std::string_view value) {
  const std::string name = sacctmgr_name(lower_case(key));
  const QosValue parsed(key, value);
  if (std::int32_t* const count = count_named(qos, name)) {
    *count = parsed.cap();
    return *count != no_cap;
  }
  if (const auto limit = tres_limit_named(name)) return set_limits(qos, *limit, parsed, value);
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
                         "MaxTRESRunMinsPerUser,Preempt,PreemptMode,GraceTime,PreemptExemptTime")));
}

}  // namespace sjp
