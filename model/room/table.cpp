#include "model/room/table.hpp"

#include <algorithm>
#include <map>

#include "model/room/free_resources.hpp"
#include "model/room/queue_summary.hpp"

namespace sjp {
namespace {

/// Rule `reservations`: the cores, and the same fraction of the node's memory.
Tres reserved_space(const Cluster& cluster, const Reservation::Part& part) {
  const Tres& all = cluster.nodes[part.node].capacity;
  if (part.cpus >= all.cpus) return all;
  return {.cpus = part.cpus, .mem_mb = all.mem_mb * part.cpus / all.cpus};
}

void set_aside(Load& load, const Reservation& reservation, const Site& site,
               const QueueSummary& summary) {
  std::map<NodeIndex, Tres> in_use;
  for (const auto& [name, share] : summary.running.in_reservations) {
    if (name == reservation.name) in_use[share.node] += share.held;
  }
  for (const Reservation::Part& part : reservation.parts) {
    const Tres held = reserved_space(site.cluster, part);
    const auto use = in_use.find(part.node);
    const Tres used = use == in_use.end() ? Tres{} : use->second;
    load.room.take(part.node, most_of(held - used, {}));
    if (site.settings.pin.wait_for_room) {
      load.releases.push_back({.node = part.node, .until = reservation.end_at, .held = held});
    }
  }
}

void apply_reservations(Load& load, const Snapshot& snapshot, const Site& site,
                        const QueueSummary& summary) {
  for (const Reservation& reservation : *snapshot.reservations) {
    if (reservation.end_at <= snapshot.nodes_read_at) continue;
    if (reservation.start_at <= snapshot.nodes_read_at) {
      set_aside(load, reservation, site, summary);
      continue;
    }
    for (const Reservation::Part& part : reservation.parts) {
      load.room.bookings.push_back({.node = part.node,
                                    .from = reservation.start_at,
                                    .until = reservation.end_at,
                                    .held = reserved_space(site.cluster, part)});
    }
  }
  std::ranges::stable_sort(load.room.bookings, {}, &Booking::node);
  sort_releases(load.releases);
}

Load load_of(const Snapshot& snapshot, const Site& site, const QueueSummary& summary) {
  const std::size_t count = site.cluster.nodes.size();
  Load load{.releases = summary.running.releases,
            .cap_use = summary.cap_use,
            .submitted = summary.submitted,
            .shapes = summary.shapes,
            .wide_share = summary.wide_share};
  Room& room = load.room;
  room.cpus.resize(count);
  room.gpus.resize(count);
  room.mem_mb.resize(count);
  if (!site.cluster.gres.empty()) room.gres.resize(count);
  room.condition.resize(count);
  room.busy_until = summary.busy_until;
  room.busy_until.resize(count);
  room.bookings = summary.plans;
  for (NodeIndex node = 0; node < count; ++node) {
    const NodeState& state = (*snapshot.nodes)[node];
    room.condition[node] = state.condition;
    if (state.condition == NodeCondition::unavailable) continue;
    // Column by column, since this runs for every node after every read.
    const Tres& all = site.cluster.nodes[node].capacity;
    room.cpus[node] = all.cpus - state.allocated.cpus;
    room.gpus[node] = all.gpus - state.allocated.gpus;
    room.mem_mb[node] =
        (site.cluster.counts_memory ? all.mem_mb : uncounted_mb) - state.allocated.mem_mb;
    if (!room.gres.empty()) room.gres[node] = (all - state.allocated).gres;
  }
  for (const auto& [job, claim] : summary.claims) room.take(claim.node, claim.held);
  if (!snapshot.reservations->empty()) apply_reservations(load, snapshot, site, summary);
  return load;
}

bool same_site(const Table& previous, const Snapshot& snapshot, const Settings& settings) {
  if (!previous.site || !previous.summary || previous.site->settings != settings) return false;
  const QueueSummary& summary = *previous.summary;
  return (summary.cluster == snapshot.cluster || *summary.cluster == *snapshot.cluster) &&
         (summary.accounting == snapshot.accounting ||
          previous.site->accounting == *snapshot.accounting);
}

}  // namespace

Table build_table(const Snapshot& snapshot, const Settings& settings, const Table& previous,
                  Learning learning) {
  Table table = previous;
  table.nodes_read_at = snapshot.nodes_read_at;
  table.queue_read_at = snapshot.queue_read_at;
  if (!same_site(table, snapshot, settings)) {
    table.site = make_site(settings, *snapshot.cluster, *snapshot.accounting);
    table.summary = nullptr;
  }
  if (!table.summary || table.summary->queue != snapshot.queue ||
      table.summary->cluster != snapshot.cluster ||
      table.summary->accounting != snapshot.accounting) {
    table.summary = std::make_shared<QueueSummary>(
        summarize_queue(snapshot, *table.site, table.summary.get(), learning));
  }
  table.nodes = snapshot.reservations->empty() ? snapshot.nodes : nullptr;
  if (table.nodes && table.nodes == previous.nodes && table.summary == previous.summary)
    return table;
  Load load = load_of(snapshot, *table.site, *table.summary);
  if (!table.load || *table.load != load) table.load = std::make_shared<Load>(std::move(load));
  if (table.site != previous.site || table.load != previous.load) ++table.version;
  return table;
}

Time table_changes_at(const Snapshot& snapshot) {
  Time next = never;
  for (const Reservation& reservation : *snapshot.reservations) {
    for (const Time edge : {reservation.start_at, reservation.end_at}) {
      if (edge > snapshot.nodes_read_at) next = std::min(next, edge);
    }
  }
  return next;
}

}  // namespace sjp
