#include "io/table_file/sections.hpp"

// Inlined, so that the hook's core brings no library of its own into slurmctld.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "io/table_file/codec.hpp"
#include "model/placement/score/score.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// Far above any node, and low enough that sums over a cluster do not overflow.
constexpr std::int32_t most_cpus = 1 << 16;

void require(bool holds, const char* what) {
  if (!holds) throw Error(std::string(what) + " is out of range");
}

template <class Number>
bool within(Number value, std::type_identity_t<Number> low, std::type_identity_t<Number> high) {
  return value >= low && value <= high;
}

/// Whether every value lies in [-2^bits, 2^bits). It has no branch, so that a long column is quick.
template <class Number>
bool all_fit(const std::vector<Number>& column, unsigned bits) {
  using Bits = std::make_unsigned_t<Number>;
  Bits seen = 0;
#pragma omp simd reduction(| : seen)
  for (std::size_t row = 0; row < column.size(); ++row) {
    seen |= static_cast<Bits>(column[row]) + (Bits{1} << bits);
  }
  return seen >> (bits + 1) == 0;
}

bool sound(const Tres& amount) {
  return within(amount.cpus, 0, most_cpus) && within(amount.gpus, 0, 1 << 20) &&
         within(amount.mem_mb, 0, max_mem_mb);
}

bool sound(const Memory& memory) { return within(memory.mb, 0, max_mem_mb); }

bool sound(Time time) { return within(time, 0, never); }

void check(const Settings& settings) {
  const PolicySettings& policy = settings.policy;
  require(settings.general.mode <= Mode::enforce, "the mode");
  require(contains(score_names(), policy.score), "the scoring rule");
  require(!policy.demand.empty() && policy.demand_median > 0 && policy.tolerance >= 0,
          "the policy");
  for (const DemandPoint& point : policy.demand) {
    require(point.mb_per_cpu > 0 && point.weight >= 0, "the demand");
  }
  for (const auto* edges :
       {&policy.buckets.mem_per_cpu, &policy.buckets.cpus, &policy.buckets.walltime_h}) {
    require(std::ranges::is_sorted(*edges) &&
                (edges->empty() || (edges->front() > 0 && edges->back() <= 1e9)),
            "a bucket's edge");
  }
  require(sound(settings.cadence.policy_max_age_s) && sound(settings.pin.max_age_s) &&
              sound(settings.pin.release_after_s),
          "an age");
}

void check(const Cluster& cluster) {
  require(cluster.gres.size() <= Gres().size(), "the number of generic resources");
  require(cluster.allocation_unit <= AllocationUnit::node, "the unit of allocation");
  require(sound(cluster.default_memory) && sound(cluster.max_memory), "the cluster's memory");
  for (const Node& node : cluster.nodes) {
    require(sound(node.capacity) && within(node.sockets, 1, most_cpus) &&
                within(node.threads_per_core, 1, most_cpus),
            "a node's size");
  }
  for (const Partition& partition : cluster.partitions) {
    const auto& nodes = partition.nodes;
    require(std::ranges::adjacent_find(nodes, std::greater_equal{}) == nodes.end() &&
                (nodes.empty() || nodes.back() < cluster.nodes.size()),
            "a partition's node");
    require(partition.state <= PartitionState::inactive && sound(partition.max_time_s) &&
                sound(partition.default_time_s.value_or(0)) && sound(partition.default_memory) &&
                sound(partition.max_memory) && partition.max_cpus_per_node >= 0,
            "a partition's limit");
  }
}

void check(const Load& load, std::size_t nodes) {
  const Room& room = load.room;
  for (const std::size_t rows : {room.cpus.size(), room.gpus.size(), room.mem_mb.size(),
                                 room.condition.size(), room.busy_until.size()}) {
    require(rows == nodes, "the length of a column");
  }
  require(room.gres.empty() || room.gres.size() == nodes, "the length of a column");
  require(all_fit(room.cpus, 29) && all_fit(room.gpus, 29) && all_fit(room.mem_mb, 60) &&
              all_fit(room.busy_until, 61),
          "a node's room");
  for (const std::vector<Booking>* holds : {&room.bookings, &load.releases}) {
    for (const Booking& hold : *holds) {
      require(hold.node < nodes && sound(hold.from) && sound(hold.until) && sound(hold.held),
              "a booking or a release");
    }
    require(std::ranges::is_sorted(*holds, {}, &Booking::node), "the order of nodes");
  }
  for (const ShapeDemand& shape : load.shapes) require(sound(shape.shape), "a job's shape");
  require(load.wide_share >= 0 && load.wide_share <= 1, "the share of wide jobs");
}

template <class... Parts>
void decode_all(std::string_view bytes, Parts&... parts) {
  (codec::decode(bytes, parts), ...);
  if (!bytes.empty()) throw Error("a section is longer than its values");
}

}  // namespace

std::uint64_t checksum_of(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

std::uint64_t sections_layout() {
  using codec::layout_of;
  static const std::uint64_t layout = checksum_of(layout_of<Settings>() + layout_of<Cluster>() +
                                                  layout_of<Accounting>() + layout_of<Load>());
  return layout;
}

std::string encode_site(const Site& site) {
  std::string bytes;
  codec::encode(site.settings, bytes);
  codec::encode(site.cluster, bytes);
  codec::encode(site.accounting, bytes);
  return bytes;
}

std::string encode_load(const Load& load) {
  std::string bytes;
  codec::encode(load, bytes);
  return bytes;
}

std::shared_ptr<const Site> decode_site(std::string_view bytes) {
  Settings settings;
  Cluster cluster;
  Accounting accounting;
  decode_all(bytes, settings, cluster, accounting);
  check(settings);
  check(cluster);
  return make_site(std::move(settings), std::move(cluster), std::move(accounting));
}

std::shared_ptr<Load> decode_load(std::string_view bytes, const Site& site,
                                  std::shared_ptr<Load> spare) {
  auto load = spare.use_count() == 1 ? std::move(spare) : std::make_shared<Load>();
  decode_all(bytes, *load);
  check(*load, site.cluster.nodes.size());
  return load;
}

}  // namespace sjp
