#include "sim/engine/queue/pending_line.hpp"

namespace sjp::engine {

bool Lane::fits_on_nodes_of(const Use& use) const {
  std::int32_t nodes = 0;
  std::int64_t cpus = 0;
  for (const auto& [node, jobs] : use.jobs_on) {
    if (!shape().nodes.contains(node)) continue;
    const std::int32_t usable = shape().usable_cpus(machine->sizes()[node], machine->free()[node]);
    nodes += usable > 0 ? 1 : 0;
    cpus += usable;
  }
  return nodes >= shape().min_nodes && cpus >= shape().cpus;
}

std::vector<Cap> caps_on(Accounts& accounts, const LineKey& key, const PartitionRequest& option) {
  std::vector<Cap> caps = accounts.caps(*key.owner, option.partition);
  if (key.throttle > 0) caps.push_back(accounts.throttle_cap(key.array, key.throttle));
  for (const NamedCount& license : option.shape.licenses)
    caps.push_back(accounts.license_cap(license.name));
  for (Cap& cap : caps)
    cap.ask_for(cap.meter.read(option.expected, option.shape.licenses), key.limit_s);
  return caps;
}

bool Lane::keep_to_counted_nodes(NodeSet& nodes) const {
  bool is_narrowed = false;
  for (const Cap& cap : caps) {
    if (!cap.counts_distinct_nodes() || !cap.is_reached()) continue;
    NodeSet counted(machine->sizes().size());
    for (const auto& [node, jobs] : cap.use->jobs_on) counted.insert(node);
    nodes &= counted;
    is_narrowed = true;
  }
  return is_narrowed;
}

}  // namespace sjp::engine
