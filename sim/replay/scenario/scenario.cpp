#include "sim/replay/scenario/scenario.hpp"

#include <algorithm>
#include <array>

#include "model/room/site.hpp"
#include "model/slurm/access.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::array<std::string_view, 2> scheduler_names = {"slurm", "easy"};
constexpr std::array<std::string_view, 5> placement_names = {"recorded", "static", "open", "sjp",
                                                             "pooled"};

template <class Kind, class List>
std::optional<Kind> kind_named(const List& names, std::string_view text) {
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) return std::nullopt;
  return static_cast<Kind>(found - names.begin());
}

}  // namespace

bool Scenario::is_open(const Site& site, PartitionIndex partition) const {
  const Partition& own = conf.cluster.partitions[partition];
  return site.partitions[partition].managed && !contains(own_partitions, own.name) &&
         (contains(settings.topology.batch_partitions, own.name) ||
          !is_special_purpose(conf.cluster, own));
}

std::string_view to_string(SchedulerKind kind) {
  return scheduler_names.at(static_cast<std::size_t>(kind));
}

std::string_view to_string(PlacementKind kind) {
  return placement_names.at(static_cast<std::size_t>(kind));
}

std::optional<SchedulerKind> parse_scheduler(std::string_view text) {
  return kind_named<SchedulerKind>(scheduler_names, text);
}

std::optional<PlacementKind> parse_placement(std::string_view text) {
  return kind_named<PlacementKind>(placement_names, text);
}

}  // namespace sjp
