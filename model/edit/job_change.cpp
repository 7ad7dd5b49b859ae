#include "model/edit/job_change.hpp"

#include <array>

#include "model/util/strings.hpp"

namespace sjp {

JobFields fields_of(const Request& request) {
  return {.partitions = request.partitions,
          .nodelist = request.nodelist,
          .exclude = request.exclude,
          .qos = request.qos,
          .admin_comment = request.admin_comment};
}

bool same_fields(const JobFields& one, const JobFields& other) {
  return same_set(one.partitions, other.partitions) && same_set(one.nodelist, other.nodelist) &&
         same_set(one.exclude, other.exclude) && one.qos == other.qos &&
         one.admin_comment == other.admin_comment;
}

std::string_view to_string(ChangeKind kind) {
  constexpr std::array<std::string_view, 7> names = {"move",   "widen", "flex", "release",
                                                     "unflex", "undo",  "touch"};
  return names.at(static_cast<std::size_t>(kind));
}

bool takes_back(ChangeKind kind) {
  return kind == ChangeKind::release || kind == ChangeKind::unflex || kind == ChangeKind::undo;
}

void drop_unknown_partitions(JobChange& change, const Cluster& cluster) {
  Names& partitions = change.after.partitions;
  std::erase_if(partitions, [&](const std::string& name) { return !cluster.find_partition(name); });
  if (partitions.empty()) partitions = change.before.partitions;
}

bool JobChange::sets_pin() const {
  return !after.nodelist.empty() && !same_set(before.nodelist, after.nodelist);
}

bool JobChange::drops_age() const {
  return !same_set(before.partitions, after.partitions) || before.qos != after.qos;
}

}  // namespace sjp
