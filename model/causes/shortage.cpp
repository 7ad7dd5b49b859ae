#include "model/causes/shortage.hpp"

namespace sjp {
namespace {

bool fits_on(const Moment& moment, const JobSize& size, const NodeSet& nodes,
             const NodeSet& usable) {
  const auto cpus_on = [&](NodeIndex node) {
    return size.usable_cpus(moment.sizes[node], moment.free[node]);
  };
  if (size.max_nodes == 1)
    return nodes.any_also_in(usable, [&](NodeIndex node) { return cpus_on(node) >= size.cpus; });
  std::vector<std::int32_t> cpus;
  nodes.for_each_also_in(usable, [&](NodeIndex node) {
    if (const std::int32_t there = cpus_on(node); there > 0) cpus.push_back(there);
  });
  if (std::ssize(cpus) > size.max_nodes) {
    std::ranges::nth_element(cpus, cpus.begin() + size.max_nodes, std::greater{});
    cpus.resize(static_cast<std::size_t>(size.max_nodes));
  }
  return std::ssize(cpus) >= size.min_nodes && std::reduce(cpus.begin(), cpus.end()) >= size.cpus;
}

Cause shortage_in(const Moment& moment, const Requirements::In& in, const NodeSet& usable) {
  BasicTres free;
  in.shape.nodes.for_each_also_in(usable, [&](NodeIndex node) {
    const Tres& there = moment.free[node];
    free = {free.cpus + there.cpus, free.gpus + there.gpus, free.mem_mb + there.mem_mb};
  });
  if (free.cpus < in.total.cpus) return Cause::full;

  JobSize eased = in.shape;
  eased.memory = {};
  eased.all_memory = false;
  if (fits_on(moment, eased, in.shape.nodes, usable)) return Cause::memory;
  eased.gpus = 0;
  eased.has_gres = false;
  const bool wants_gres = in.shape.gpus > 0 || in.shape.has_gres;
  if (wants_gres && (free.gpus < in.total.gpus || fits_on(moment, eased, in.shape.nodes, usable)))
    return Cause::gpus;
  return free.mem_mb < in.total.mem_mb ? Cause::memory : Cause::fragmented;
}

}  // namespace

bool fits_now(const Moment& moment, const Requirements& required, const NodeSet& usable) {
  return std::ranges::any_of(required.own, [&](const Requirements::In& in) {
    return fits_on(moment, in.shape, in.shape.nodes, usable);
  });
}

Diagnosis what_is_short(const Moment& moment, const Requirements& required, const NodeSet& usable) {
  if (fits_now(moment, required, usable)) return {Cause::latency};
  for (const Requirements::In& in : required.others) {
    if (fits_on(moment, in.shape, in.shape.nodes, usable))
      return {Cause::partition, moment.cluster.partitions[in.partition].name};
  }
  Cause nearest = Cause::full;
  for (const Requirements::In& in : required.own)
    nearest = std::min(nearest, shortage_in(moment, in, usable));
  return {nearest, nearest == Cause::memory && moment.lacks_default_memory ? "DefMemPerCPU" : ""};
}

}  // namespace sjp
