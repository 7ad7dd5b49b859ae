#include "model/placement/select_partitions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "model/placement/buckets.hpp"
#include "model/placement/overflow.hpp"
#include "model/placement/partitions_only.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// Positions in `Eligibility::options`, ascending.
using Options = std::vector<std::size_t>;

Options every_option(const Eligibility& eligible) {
  Options options(eligible.options.size());
  std::iota(options.begin(), options.end(), 0);
  return options;
}

std::vector<PartitionIndex> partitions_of(const Eligibility& eligible, const Options& options) {
  std::vector<PartitionIndex> partitions;
  partitions.reserve(options.size());
  for (const std::size_t option : options) partitions.push_back(eligible.options[option].partition);
  return partitions;
}

std::string shape_text(const Tres& shape) {
  const std::string gpus = shape.gpus > 0 ? "," + std::to_string(shape.gpus) + "gpu" : "";
  return std::to_string(shape.cpus) + "c," + memory_text(shape.mem_mb) + gpus;
}

Tres typical_of(const Site& site, const Tres& size) {
  // The buckets know nothing of generic resources.
  if (size.gpus > 0 || size.has_gres()) return size;
  const BucketSettings& buckets = site.settings.policy.buckets;
  return as_counted(site.cluster,
                    typical_job(buckets, bucket_of(buckets.mem_per_cpu, mb_per_cpu(size)),
                                bucket_of(buckets.cpus, size.cpus)));
}

void explain_costs(Explanation& explanation, const Candidates& candidates, const Costs& costs) {
  for (std::size_t option = 0; option < costs.size(); ++option) {
    Explanation::PartitionRow& row =
        explanation.partitions[candidates.eligible.options[option].partition];
    row.nodes_with_room = candidates.nodes_with_room(option, no_cap);
    if (costs[option] != no_room_loss) row.cost = costs[option];
  }
}

/// Rules `buckets` and `job-size`. Empty if no option has room for the job.
Options suited_options(const Candidates& candidates, Explanation* explanation) {
  const Site& site = *candidates.table.site;
  const auto has_room = [&](std::size_t option) {
    return candidates.nodes_with_room(option, 1) > 0;
  };
  Options all = every_option(candidates.eligible);
  if (std::ranges::none_of(all, has_room)) return {};
  if (all.size() == 1 && explanation == nullptr) return all;
  if (rule_of(site.settings.policy).keeps_all_partitions) {
    if (explanation != nullptr) {
      explain_costs(*explanation, candidates, candidates.costs());
      explanation->steps.push_back("Under the score " + site.settings.policy.score +
                                   ", it keeps every partition open to it.");
    }
    return all;
  }

  const double tolerance = site.settings.policy.tolerance;
  const Tres typical = typical_of(site, candidates.eligible.size);
  const Costs costs = candidates.costs(typical);
  Options suited = cheap_enough(costs, tolerance, typical.cpus);
  const bool typical_fits = !suited.empty();
  if (!typical_fits) suited = all;
  const bool falls_back = std::ranges::none_of(suited, has_room);
  if (falls_back)
    suited = cheap_enough(candidates.costs(), tolerance, candidates.eligible.size.cpus);

  if (explanation != nullptr) {
    explain_costs(*explanation, candidates, costs);
    const std::string bucket = "the typical job of its bucket (" + shape_text(typical) + ")";
    explanation->steps.push_back(
        falls_back
            ? "The partitions that suit " + bucket +
                  " have no room for this one, so it takes the cheapest that have (rule job-size)."
        : typical_fits ? fmt::format("It takes the partition where {} wastes least, and all within "
                                     "{:.2f} CPUs of that (rule buckets).",
                                     bucket, tolerance * typical.cpus)
                       : "No node has room for " + bucket +
                             ", so it takes all that are big enough (rule buckets).");
  }
  return suited;
}

std::vector<PartitionIndex> partitions_with(const Cluster& cluster,
                                            std::vector<PartitionIndex> partitions,
                                            const NodePick& pick) {
  std::erase_if(partitions, [&](PartitionIndex index) {
    const Partition& partition = cluster.partitions[index];
    return !std::ranges::binary_search(partition.nodes, pick.node) ||
           !could_hold(cluster, partition, cluster.nodes[pick.node], pick.need);
  });
  return partitions;
}

/// Sets the pin, or says why not.
std::string_view try_pin(Choice& choice, const Cluster& cluster, const Eligibility& eligible) {
  if (!eligible.no_pin.empty()) return eligible.no_pin;
  if (!choice.pick) return "no node is known to have room soon";
  if (!choice.pick->worth_a_pin) return "one node fits, or none is clearly better than the rest";
  std::vector<PartitionIndex> pinned_in = partitions_with(cluster, choice.partitions, *choice.pick);
  if (pinned_in.empty()) {
    pinned_in =
        partitions_with(cluster, partitions_of(eligible, every_option(eligible)), *choice.pick);
  }
  if (eligible.moving_loses_age && pinned_in != choice.partitions) {
    return "restoring its partitions afterwards would cost the job its age";
  }
  for (const PartitionIndex index : pinned_in) {
    if (!shares_nodes(cluster.partitions[index])) return "its partition does not share nodes";
  }
  choice.pinned_in = std::move(pinned_in);
  return {};
}

void explain_outcome(Explanation& explanation, const Site& site, const Choice& choice,
                     std::string_view no_pin, Time now) {
  for (const PartitionIndex index : choice.partitions) explanation.partitions[index].chosen = true;
  if (!choice.has_room) {
    explanation.steps.emplace_back(
        "No node has room, so it takes the partitions that suit it on an empty cluster (rule "
        "no-room).");
  }
  if (!choice.pins()) {
    explanation.steps.push_back("Slurm picks the node: " + std::string(no_pin) +
                                " (rules may-pin, best-node).");
    return;
  }
  const std::string pinned = "It is pinned to " + site.cluster.nodes[choice.pick->node].name;
  explanation.steps.push_back(
      choice.pick->eta
          ? pinned + ", which has room soonest: within " +
                duration_text(static_cast<double>(*choice.pick->eta - now)) + " (rule wait-pins)."
          : pinned + ": of the nodes that lose least, its free memory per CPU is nearest the " +
                "job's (rule best-node).");
}

}  // namespace

Choice choose(const Table& table, const Room& room, const Eligibility& eligible,
              std::uint32_t priority, Time now, Explanation* explanation, ColumnCache* kept) {
  const Settings& settings = table.site->settings;
  if (eligible.spread)
    return choose_partitions_only(*table.site, room, eligible, {now + eligible.limit_s, priority},
                                  explanation);
  const Candidates candidates = candidates_now(table, room, eligible, priority, now, kept);
  Options options = suited_options(candidates, explanation);
  if (auto overflow =
          options.empty() ? overflow_choice(table, room, eligible, priority, now) : std::nullopt) {
    if (explanation != nullptr) {
      explanation->partitions[overflow->pinned_in.front()].chosen = true;
      explanation->steps.emplace_back(
          "Its own partitions are full, so it is pinned in one that can spare the room (rule "
          "keep-free).");
    }
    return *std::move(overflow);
  }
  Choice choice{.has_room = !options.empty()};
  if (choice.has_room) {
    // A queued job takes up its node in the recheck's walk. A new one needs a node only for a pin.
    const bool needs_node = eligible.no_pin.empty() || priority > 0 || explanation != nullptr;
    if (needs_node) choice.pick = pick_node(candidates, options, explanation);
  } else if (settings.policy.always_place || settings.pin.wait_for_room) {
    if (!rule_of(settings.policy).keeps_all_partitions) {
      options = suited_options(candidates_when_empty(table, eligible, now), nullptr);
    }
    if (options.empty()) options = every_option(eligible);
    if (settings.pin.wait_for_room && eligible.no_pin.empty() &&
        table.site->why_not_to_wait.empty()) {
      choice.pick = pick_node_to_wait_for(table, room, eligible, now);
    }
  } else {
    return choice;
  }
  choice.partitions = partitions_of(eligible, options);
  const std::string_view no_pin = try_pin(choice, table.site->cluster, eligible);
  if (explanation != nullptr) explain_outcome(*explanation, *table.site, choice, no_pin, now);
  return choice;
}

Mark mark_of(const Table& table, const Eligibility& eligible, const Choice& choice,
             const Names& asked, Time now) {
  const Site& site = *table.site;
  const Tres& size = choice.pins() ? choice.pick->need : eligible.size;
  Mark mark{.asked = asked,
            .lacks_room = !choice.has_room,
            .table_version = static_cast<std::int64_t>(table.version),
            .job = fmt::format("{},{:.1f}G/c", shape_text(size), mb_per_cpu(size) / 1024)};
  (choice.pins() ? mark.from : mark.placed) = partition_names(site, choice.partitions);
  if (!choice.pins()) return mark;

  const NodePick& pick = *choice.pick;
  mark.pin = site.cluster.nodes[pick.node].name;
  mark.free = shape_text(most_of(pick.free, {}));
  if (choice.pinned_in != choice.partitions) mark.in = partition_names(site, choice.pinned_in);
  if (pick.eta) mark.eta_s = *pick.eta - now;
  if (pick.busy_s) {
    mark.time_penalty = fmt::format("{:.2f}", pick.time_penalty);
    mark.busy = *pick.busy_s < never / 2 ? std::to_string(*pick.busy_s) + "s" : "unlimited";
  }
  return mark;
}

}  // namespace sjp
