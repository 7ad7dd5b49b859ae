#include "model/causes/named_limit.hpp"

#include "model/slurm/job_size.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

/// Whether the job by itself asks for more of the resource, or of it times minutes.
bool exceeds(const ObstacleQuestion& question, std::string_view tres, bool in_minutes,
             std::int64_t most) {
  const Request& request = question.request;
  const Tres asked = asked_over_nodes(request, question.cluster);
  const std::array<std::pair<std::string_view, std::int64_t>, 5> amounts = {
      {{"cpu", asked.cpus},
       {"mem", asked.mem_mb},
       {"gres/gpu", asked.gpus},
       {"node", request.min_nodes},
       {"jobs", 1}}};
  const auto* const amount =
      std::ranges::find(amounts, tres, [](const auto& one) { return one.first; });
  const double minutes = static_cast<double>(request.time_limit_s.value_or(0)) / minute_s;
  return amount != amounts.end() &&
         static_cast<double>(amount->second) * (in_minutes ? minutes : 1) >
             static_cast<double>(most);
}

/// The parts of a name such as `QOSMaxGRESPerUser` or `AssocGrpCPURunMinutesLimit`.
class LimitName {
 public:
  explicit LimitName(std::string_view name) : name_(lower_case(name)) {}

  [[nodiscard]] bool is_of_association() const { return name_.starts_with("assoc"); }
  [[nodiscard]] NamedLimit::Kind kind() const {
    if (has("perjob") || has("pernode") || name_.starts_with("qosmin"))
      return NamedLimit::Kind::on_one_job;
    const bool is_budget = has("grpwall") || (has("minutes") && !is_on_run_minutes());
    return is_budget ? NamedLimit::Kind::budget : NamedLimit::Kind::cap;
  }

  /// Those of the limits that it may mean, in words, each with whether the job alone exceeds it.
  [[nodiscard]] std::vector<std::pair<std::string, bool>> among(
      const Limits& limits, std::vector<TresLimit> caps, const ObstacleQuestion& question) const {
    const Request& request = question.request;
    std::vector<std::pair<std::string, bool>> found;
    if (const std::optional<FurtherLimit::Key> key = further_key()) {
      for (const FurtherLimit& one : limits.further) {
        if (one.key == *key && (one.tres.empty() || is_on(one.tres, request)))
          found.emplace_back(text_of(one), exceeds(question, one.tres, true, one.amount));
      }
      return found;
    }
    if (has("wallduration")) {
      if (limits.max_wall_s != unlimited)
        found.emplace_back("MaxWall=" + slurm_duration_text(limits.max_wall_s), true);
      return found;
    }
    if (limits.cpus_per_job != no_cap)
      caps.push_back({TresLimit::Scope::job, "cpu", false, limits.cpus_per_job});
    std::ranges::copy_if(limits.others, std::back_inserter(caps),
                         [](const TresLimit& one) { return one.scope == TresLimit::Scope::job; });
    for (const TresLimit& one : caps) {
      if (one.scope != scope() || one.run_minutes != is_on_run_minutes() ||
          !is_on(one.tres, request))
        continue;
      const bool is_max_jobs = is_of_association() && one.scope == TresLimit::Scope::user;
      found.emplace_back(is_max_jobs ? "MaxJobs=" + std::to_string(one.most) : to_string(one),
                         exceeds(question, one.tres, one.run_minutes, one.most));
    }
    return found;
  }

  [[nodiscard]] TresLimit::Scope scope() const {
    if (has("grp")) return TresLimit::Scope::group;
    if (has("peraccount")) return TresLimit::Scope::account;
    return has("perjob") ? TresLimit::Scope::job : TresLimit::Scope::user;
  }

 private:
  [[nodiscard]] bool has(std::string_view part) const { return name_.find(part) != npos; }
  [[nodiscard]] bool is_on_run_minutes() const { return has("runmin"); }

  [[nodiscard]] std::optional<FurtherLimit::Key> further_key() const {
    using Key = FurtherLimit::Key;
    if (has("grpwall")) return Key::grp_wall;
    if (has("minutesperjob")) return Key::tres_mins_per_job;
    if (has("pernode")) return Key::tres_per_node;
    if (name_.starts_with("qosmin")) return Key::min_tres_per_job;
    return kind() == NamedLimit::Kind::budget ? std::optional(Key::grp_tres_mins) : std::nullopt;
  }

  [[nodiscard]] bool is_on(std::string_view tres, const Request& request) const {
    if (tres == "node") return has("node") && !has("pernode");
    if (tres == "gres/gpu") return has("gres") && request.gpus > 0;
    if (tres.starts_with("gres/")) {
      // A job that names no type of GPU may get any.
      return has("gres") &&
             (std::ranges::count(request.gres, tres.substr(5), &NamedCount::name) > 0 ||
              (request.gres.empty() && tres.starts_with("gres/gpu:")));
    }
    return has(tres.substr(0, tres.find('/')));
  }

  static std::string text_of(const FurtherLimit& limit) {
    const std::string key = std::string(to_string(limit.key)) + "=";
    if (limit.key == FurtherLimit::Key::grp_wall)
      return key + slurm_duration_text(limit.amount * minute_s);
    const bool is_size = limit.tres == "mem" && !limit.is_budget() &&
                         limit.key != FurtherLimit::Key::tres_mins_per_job;
    return key + limit.tres + "=" +
           (is_size ? memory_text(limit.amount) : std::to_string(limit.amount));
  }

  std::string name_;
};

std::vector<const Qos*> qos_over(const ObstacleQuestion& question, const std::string& partition) {
  const auto known = question.cluster.find_partition(partition);
  const Accounting& accounting = question.accounting;
  return qos_in_force(
      accounting.find_qos(question.request.qos),
      known ? accounting.find_qos(question.cluster.partitions[*known].qos) : nullptr);
}

}  // namespace

std::vector<const Association*> associations_over(const ObstacleQuestion& question) {
  constexpr std::size_t deepest = 64;
  AssociationIndex own;
  AssociationIndex& index = question.associations != nullptr ? *question.associations : own;
  if (index.empty()) {
    for (const Association& one : question.accounting.associations)
      index.emplace(AssociationIndex::key_type(one.account, one.user), &one);
  }
  const Request& request = question.request;
  std::vector<const Association*> line;
  for (auto [at, end] = index.equal_range({request.account, question.user}); at != end; ++at) {
    const Association& one = *at->second;
    if (!one.user.empty() &&
        (contains(request.partitions, one.partition) || (one.partition.empty() && line.empty())))
      line = {&one};
  }
  for (std::string_view account = request.account; line.size() < deepest;) {
    const auto found = index.find({account, ""});
    if (found == index.end()) break;
    line.push_back(found->second);
    account = found->second->parent;
  }
  return line;
}

bool is_reason_of_limit(std::string_view reason) {
  return (reason.starts_with("QOS") || reason.starts_with("Assoc") || reason.starts_with("Max")) &&
         !reason.ends_with("NotAllowed") && reason != "MaxMemPerLimit" &&
         reason != "MaxPoweredUpNodes";
}

std::optional<NamedLimit> limit_named_by(const ObstacleQuestion& question) {
  if (!is_reason_of_limit(question.reason.name)) return std::nullopt;
  const LimitName name(question.reason.name);
  const Request& request = question.request;
  NamedLimit limit = {name.kind()};
  Names texts;
  const auto add = [&](const Limits& limits, std::vector<TresLimit> caps,
                       const std::string& owner) {
    const auto found = name.among(limits, std::move(caps), question);
    for (const auto& [text, is_exceeded] : found) {
      if (!contains(texts, text + owner)) texts.push_back(text + owner);
      // Another of its partitions may have a wider limit.
      limit.exceeds_all |=
          is_exceeded && (name.is_of_association() || request.partitions.size() == 1);
    }
    return !found.empty();
  };
  if (name.is_of_association()) {
    for (const Association* one : associations_over(question)) {
      const std::string owner =
          (one->user.empty() ? " of the account " : " of a user in the account ") + one->account +
          (one->partition.empty() ? "" : " and the partition " + one->partition);
      if (add(one->limits, running_caps(one->limits), owner) &&
          name.scope() != TresLimit::Scope::group)
        break;
    }
  } else {
    for (const std::string& partition : request.partitions) {
      for (const Qos* qos : qos_over(question, partition)) {
        if (add(qos->limits, running_caps(*qos), " of the QOS " + qos->name)) break;
      }
    }
  }
  limit.text = !texts.empty()             ? join(texts, " or ")
               : name.is_of_association() ? "a limit of the account " + request.account
                                          : "a limit of its QOS, or of its partition's";
  return limit;
}

}  // namespace sjp
