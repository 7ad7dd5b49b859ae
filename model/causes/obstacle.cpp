#include "model/causes/obstacle.hpp"

#include "model/causes/named_limit.hpp"
#include "model/causes/requirements.hpp"
#include "model/slurm/access.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr const char* to_ask_for_less =
    "Its owner must change the job, or an administrator that limit.";
constexpr const char* to_resubmit = "Its owner must change the job, or cancel it.";
constexpr const char* to_open_partition =
    "An administrator must bring the partition up, or its owner move the job to another.";
constexpr const char* to_raise_budget =
    "An administrator must raise or reset that budget, unless it decays or is reset by itself.";

/// A reason whose meaning does not turn on the job.
struct PlainReason {
  std::string_view name;
  std::optional<Cause> cause;
  const char* behind;
  const char* must_act = "";
};

constexpr Cause barred = Cause::never_starts;
constexpr auto plain_reasons = std::to_array<PlainReason>({
    {"JobHeldUser", {}, "it is held", "Its owner must release it."},
    {"JobHeldAdmin", {}, "it is held", "An administrator must release it."},
    {"JobHoldMaxRequeue",
     {},
     "it is held after too many requeues",
     "An administrator must release it."},
    {"BeginTime", {}, "its begin time has not come"},
    {"BadConstraints", barred, "no node can meet its request", to_resubmit},
    {"PartitionConfig", barred, "its partition has no nodes that could hold it", to_resubmit},
    {"MaxMemPerLimit", barred, "MaxMemPerCPU or MaxMemPerNode", to_ask_for_less},
    {"InvalidAccount", barred, "its account is not valid for its user",
     "Its owner must give it another account, or an administrator restore that one."},
    {"InvalidQOS", barred, "its QOS is not valid for its user",
     "Its owner must give it another QOS, or an administrator restore that one."},
    {"AccountNotAllowed", barred, "its partition does not admit its account or group", to_resubmit},
    {"QOSNotAllowed", barred, "its partition does not admit its QOS", to_resubmit},
    {"ReservationDeleted", barred, "its reservation was deleted", to_resubmit},
    {"ReservationInvalid", barred, "it may no longer use its reservation", to_resubmit},
    {"DeadLine", barred, "it cannot meet its deadline", to_resubmit},
    {"BurstBufferOperation", barred, "its burst buffer failed",
     "An administrator must release it."},
    {"AccountingPolicy", Cause::limit, "a limit that Slurm does not name"},
    {"MaxPoweredUpNodes", Cause::limit, "the most nodes that may be powered up"},
});

/// A QOS or an administrator can waive a partition's limits, so Slurm's reason must agree. Of a job
/// with several partitions, that reason may be of only one.
std::optional<Obstacle> obstacle_of_partitions(const ObstacleQuestion& question) {
  const Request& request = question.request;
  const std::string_view name = question.reason.name;
  const bool agrees = name.starts_with("Partition") || name.empty();
  Names bars;
  for (const std::string& listed : request.partitions) {
    const auto known = question.cluster.find_partition(listed);
    if (!known) continue;
    const Partition& partition = question.cluster.partitions[*known];
    const bool is_closed =
        partition.state == PartitionState::down || partition.state == PartitionState::inactive;
    if (!agrees && !is_closed) return std::nullopt;
    const Shape shape = {size_in(question.cluster, partition, request)};
    bars.push_back(bar_in(partition, shape, request.time_limit_s.value_or(0)));
  }
  if (!bars.empty() && !contains(bars, "")) return obstacle_of_bar(join(bars, ", and "));
  if (bars.size() > 1 || !name.starts_with("Partition") || name == "PartitionConfig")
    return std::nullopt;
  // The queue was read after the partitions were.
  const std::string of_it = " of the partition " + join(request.partitions);
  if (name == "PartitionTimeLimit") return obstacle_of_bar("MaxTime" + of_it);
  if (name == "PartitionNodeLimit") return obstacle_of_bar("the number of nodes" + of_it);
  return obstacle_of_bar((name == "PartitionDown" ? "State=DOWN" : "State=INACTIVE") + of_it);
}

/// Slurm 26.05 gives no reason for a job whose partition has since been closed to its account.
bool is_shut_out(const ObstacleQuestion& question) {
  const auto refuses = [&](const std::string& name) {
    const auto known = question.cluster.find_partition(name);
    if (!known) return false;
    const Partition& partition = question.cluster.partitions[*known];
    if (partition.allow_accounts.empty() && partition.deny_accounts.empty()) return false;
    std::vector<std::string_view> accounts;
    for (const Association* one : associations_over(question)) accounts.emplace_back(one->account);
    return !accounts.empty() && !admits_account(question.cluster, partition, accounts);
  };
  return !question.request.partitions.empty() &&
         std::ranges::all_of(question.request.partitions, refuses);
}

Obstacle obstacle_of_limit(const NamedLimit& limit, const ObstacleQuestion& question) {
  if (limit.kind == NamedLimit::Kind::on_one_job) return {barred, limit.text, to_ask_for_less};
  if (limit.kind == NamedLimit::Kind::cap)
    return limit.exceeds_all ? Obstacle{barred, limit.text, to_ask_for_less}
                             : Obstacle{Cause::limit, limit.text, {}, false};
  if (!question.cluster.enforces_safely) return {barred, limit.text, to_raise_budget};
  if (limit.exceeds_all) return {barred, limit.text, to_ask_for_less};
  if (question.account_has_running_jobs) {
    return {
        Cause::limit, limit.text,
        "Unless the jobs that run leave enough of that budget, an administrator must raise it."};
  }
  return {barred, limit.text, to_raise_budget};
}

}  // namespace

bool is_about_room(std::string_view name) {
  return name == "None" || name == "Resources" || name == "Priority" || name == "ReqNodeNotAvail" ||
         name == "NodeDown" || name == "SchedDefer" || name == "Prolog" || name == "Cleaning";
}

SlurmReason slurm_reason_of(const Job& job) {
  constexpr std::array<std::string_view, 15> names = {"None",
                                                      "Resources",
                                                      "Priority",
                                                      "ReqNodeNotAvail",
                                                      "BadConstraints",
                                                      "QOSMaxCpuPerUserLimit",
                                                      "MaxCpuPerAccount",
                                                      "QOSResourceLimit",
                                                      "QOSResourceLimit",
                                                      "JobHeldUser",
                                                      "Dependency",
                                                      "BeginTime",
                                                      "JobArrayTaskLimit",
                                                      "Licenses",
                                                      ""};
  return {
      job.reason_name.empty() ? names.at(static_cast<std::size_t>(job.reason)) : job.reason_name,
      job.reason_note ? std::string_view(*job.reason_note) : "", job.detail->dependency,
      job.detail->licenses};
}

SlurmReason slurm_reason_in(std::string_view shown) {
  const auto has = [shown](std::string_view words) { return shown.find(words) != npos; };
  if (!has(" ")) return {shown};
  if (shown.starts_with("ReqNodeNotAvail")) return {"ReqNodeNotAvail", shown};
  if (shown.starts_with("Nodes required")) return {"Resources", shown};
  if (has("QOS not permitted")) return {"QOSNotAllowed", shown};
  if (has("account not permitted") || has("not in group")) return {"AccountNotAllowed", shown};
  return {has("held") ? "JobHeldUser" : "", shown};
}

Obstacle obstacle_of_outage(std::string_view nodes) {
  return {Cause::outage, std::string(nodes) + ", out of service",
          "It cannot start until an administrator brings such nodes back."};
}

Obstacle obstacle_of_bar(std::string_view behind) {
  const bool is_budget = behind.starts_with("GrpTRESMins") || behind.starts_with("GrpWall");
  const bool is_closed = behind.starts_with("State=") || behind.ends_with("is down");
  return {barred, std::string(behind),
          is_budget   ? to_raise_budget
          : is_closed ? to_open_partition
                      : to_ask_for_less};
}

std::optional<Obstacle> obstacle_of(const ObstacleQuestion& question) {
  auto [name, note, dependency, licenses] = question.reason;
  if (name == "None" && is_shut_out(question)) name = "AccountNotAllowed";
  const auto with = [](const char* words, std::string_view detail) {
    return words + (detail.empty() ? "" : ": " + std::string(detail));
  };
  if (name == "Dependency") return Obstacle{{}, with("it depends on another job", dependency)};
  if (name == "DependencyNeverSatisfied") {
    return Obstacle{barred, with("a dependency that can never be met", dependency),
                    "Its owner must remove the dependency, or cancel the job."};
  }
  if (const auto* const plain = std::ranges::find(plain_reasons, name, &PlainReason::name);
      plain != plain_reasons.end())
    return Obstacle{plain->cause, plain->behind, plain->must_act, name != "BeginTime"};
  if (auto obstacle = obstacle_of_partitions(question)) return obstacle;
  if (const auto limit = limit_named_by(question)) return obstacle_of_limit(*limit, question);
  if (name == "JobArrayTaskLimit") return Obstacle{Cause::throttle, {}, {}, false};
  if (name == "Licenses")
    return Obstacle{
        Cause::licenses, licenses.empty() ? "" : "--licenses=" + std::string(licenses), {}, false};
  if (name == "Reservation")
    return Obstacle{
        {}, "its reservation " + question.request.reservation + " has not begun", {}, false};
  if (is_about_room(name) || name.starts_with("Partition") || question.reason.shown().empty())
    return std::nullopt;
  return Obstacle{Cause::unexplained,
                  "Slurm's own reason is " + std::string(question.reason.shown())};
}

}  // namespace sjp
