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

/// A large cluster always has some node out of service, on which one job or another would fit. That
/// is the cause only if the nodes are a tenth of the job's, or would take half of the queue, or the
/// job cannot do without them.
std::optional<Diagnosis> outage_of(const Moment& moment, const Requirements& required,
                                   const NodeSet& usable) {
  if (moment.out.empty()) return std::nullopt;
  NodeSet lost = moment.out;
  lost &= required.nodes;
  std::int32_t lost_nodes = 0;
  double lost_cpus = 0;
  lost.for_each([&](NodeIndex node) {
    ++lost_nodes;
    lost_cpus += moment.free[node].cpus;
  });
  if (lost_nodes == 0) return std::nullopt;
  const auto has_enough_left = [&](const Requirements::In& in) {
    NodeSet left = in.shape.nodes;
    left -= lost;
    return left.has_at_least(in.node_count);
  };
  if (std::ranges::any_of(required.own, has_enough_left)) {
    if (required.nodes.has_at_least(10 * lost_nodes + 1) && 2 * lost_cpus < moment.wanted_cpus)
      return std::nullopt;
    NodeSet all = usable;
    all |= lost;
    if (!fits_now(moment, required, all)) return std::nullopt;
  }
  return Diagnosis{Cause::outage,
                   moment.keep(std::string(moment.names_of(lost)) + ", out of service")};
}

std::string_view setting_behind(const Moment& moment, const Requirements::In& in, Cause cause) {
  if (cause == Cause::gpus) return {};
  if (cause != Cause::memory) return moment.excesses.on_cpus(in.partition, in.total);
  if (moment.lacks_default_memory)
    return "no DefMemPerCPU, so a job that states no memory takes all of a node's";
  return moment.excesses.on_memory(in.partition, in.total);
}

}  // namespace

bool fits_now(const Moment& moment, const Requirements& required, const NodeSet& usable) {
  return std::ranges::any_of(required.own, [&](const Requirements::In& in) {
    return fits_on(moment, in.shape, in.shape.nodes, usable);
  });
}

Diagnosis what_is_short(const Moment& moment, const Requirements& required, const NodeSet& usable) {
  if (const auto outage = outage_of(moment, required, usable)) return *outage;
  for (const Requirements::In& in : required.unconstrained) {
    if (fits_on(moment, in.shape, in.shape.nodes, usable)) return {Cause::constraint, in.behind};
  }
  for (const auto& in : required.others) {
    if (fits_on(moment, in->shape, in->shape.nodes, usable)) return {Cause::partition, in->behind};
  }
  Diagnosis nearest = {Cause::no_demand};
  for (const Requirements::In& in : required.own) {
    const Cause cause = shortage_in(moment, in, usable);
    if (cause < nearest.cause) nearest = {cause, setting_behind(moment, in, cause)};
  }
  return nearest;
}

}  // namespace sjp
