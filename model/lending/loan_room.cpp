#include "model/lending/loan_room.hpp"

#include <algorithm>
#include <set>

#include "model/lending/capped_jobs.hpp"
#include "model/room/free_resources.hpp"
#include "model/util/strings.hpp"

namespace sjp {

LoanRoom::LoanRoom(const Snapshot& snapshot, const Table& table, Time now)
    : site_(*table.site), now_(now), room_(table.load->room) {
  // Slurm may not have looked at the rest of a capped user's jobs, and would find them capped too.
  std::set<std::pair<std::uint32_t, std::string_view>> capped;
  for (const Job& job : snapshot.queue->jobs) {
    if (is_capped(job)) capped.emplace(job.detail->request.uid, job.detail->request.qos);
  }
  const Tres most = site_.cluster.capacity();
  for (const Job& job : snapshot.queue->jobs) {
    const Request& request = job.detail->request;
    // The table has already charged a job that is tied to one node.
    const bool is_charged = request.nodelist.size() == 1;
    if (!lacks_room(job) || job.reason == Reason::node_unavailable || is_charged ||
        request.qos == site_.settings.limits.flex_qos_name ||
        capped.contains({request.uid, request.qos}))
      continue;
    const Tres size = size_of(*job.detail, site_.cluster);
    for (const std::string& name : request.partitions) {
      Tres& sum = waiting_[name];
      for (std::int32_t task = 0; task < job.detail->job_count() && sum.cpus < most.cpus; ++task)
        sum += size;
    }
  }
}

/// A job that lists several of the partitions counts for each.
Tres LoanRoom::waiting_for(const Partition& partition) const {
  Tres all;
  for (const auto& [name, sum] : waiting_) {
    const auto other = site_.cluster.find_partition(name);
    if (other && share_a_node(partition, site_.cluster.partitions[*other])) all += sum;
  }
  return all;
}

LoanRoom::Pool& LoanRoom::pool_of(PartitionIndex partition) {
  const auto [found, is_new] = pools_.try_emplace(partition);
  Pool& pool = found->second;
  if (!is_new) return pool;
  for (const NodeIndex node : site_.cluster.partitions[partition].nodes) {
    if (room_.condition[node] == NodeCondition::unavailable) continue;
    pool.capacity += as_counted(site_.cluster, site_.cluster.nodes[node].capacity);
    pool.idle += as_counted(site_.cluster, most_of(room_.free(node), {}));
  }
  pool.idle_at_first = pool.idle -= waiting_for(site_.cluster.partitions[partition]);
  return pool;
}

/// The least of those of CPUs, memory and, for a job that wants any, GPUs.
double LoanRoom::share(const Pool& pool, const Tres& idle, const Request& request) const {
  const auto part = [](auto some, auto all) {
    return all > 0 ? static_cast<double>(some) / static_cast<double>(all) : 1;
  };
  return std::min({part(idle.cpus, pool.capacity.cpus),
                   site_.cluster.counts_memory ? part(idle.mem_mb, pool.capacity.mem_mb) : 1,
                   request.gpus > 0 ? part(idle.gpus, pool.capacity.gpus) : 1});
}

std::optional<LoanRoom::Loan> LoanRoom::fit(const Partition& partition,
                                            const Request& request) const {
  const Cluster& cluster = site_.cluster;
  const Shape shape = shape_in(cluster, partition, request);
  // It gives way to every start that backfill has planned.
  const JobSpan span{.ends_at = now_ + time_limit_in(partition, request)};
  Shortfall lacking(shape);
  Loan loan;
  shape.nodes.for_each([&](NodeIndex at) {
    const Node& node = cluster.nodes[at];
    if (lacking.met() || contains(request.exclude, node.name) ||
        (!request.nodelist.empty() && !contains(request.nodelist, node.name)))
      return;
    const NodeSize size = packed_size_of(cluster, node);
    const std::int32_t cpus = lacking.wanted_of(shape.usable_cpus(size, room_for(room_, at, span)));
    if (cpus == 0) return;
    lacking.take(cpus);
    loan.shares.push_back({at, shape.held(size, cpus)});
    loan.held.tres += loan.shares.back().held;
    ++loan.held.nodes;
  });
  return lacking.met() ? std::optional(std::move(loan)) : std::nullopt;
}

std::optional<LoanRoom::Loan> LoanRoom::find(const Request& request) {
  const LimitsSettings& limits = site_.settings.limits;
  for (const std::string& name : request.partitions) {
    const auto index = site_.cluster.find_partition(name);
    if (!index || !site_.partitions[*index].is_included) continue;
    const Partition& partition = site_.cluster.partitions[*index];
    if (partition.state != PartitionState::up || has_own_caps(site_, partition) ||
        static_cast<double>(time_limit_in(partition, request)) > limits.max_loan_hours * hour_s)
      continue;
    const Pool& pool = pool_of(*index);
    if (share(pool, pool.idle_at_first, request) < limits.min_idle_share) continue;
    std::optional<Loan> loan = fit(partition, request);
    if (loan && share(pool, pool.idle - loan->held.tres, request) >= limits.headroom) return loan;
  }
  return std::nullopt;
}

void LoanRoom::keep_for(const Request& request) {
  for (const std::string& name : request.partitions) {
    const auto index = site_.cluster.find_partition(name);
    if (!index) continue;
    if (const auto loan = fit(site_.cluster.partitions[*index], request)) return take(*loan);
  }
}

void LoanRoom::take(const Loan& loan) {
  for (const auto& [node, held] : loan.shares) {
    room_.take(node, held);
    for (auto& [partition, pool] : pools_) {
      if (std::ranges::binary_search(site_.cluster.partitions[partition].nodes, node))
        pool.idle -= held;
    }
  }
}

}  // namespace sjp
