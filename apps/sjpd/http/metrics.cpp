#include "apps/sjpd/http/metrics.hpp"

#include <fmt/core.h>

#include "apps/sjpd/commands/loans.hpp"
#include "io/slurm/slurm.hpp"
#include "io/terminal/program.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::int64_t bytes_per_mb = std::int64_t{1} << 20U;

class Exposition {
 public:
  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  /// A name that ends in `_total` is a counter.
  Exposition& family(std::string_view name, const std::string& help,
                     std::string_view type = "gauge") {
    name_ = "sjp_" + std::string(name);
    text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help,
                         name.ends_with("_total") ? "counter" : type);
    return *this;
  }

  template <class Number>
  Exposition& add(Number value, Labels labels = {}, std::string_view suffix = "") {
    Names pairs;
    for (const auto& [key, text] : labels) {
      pairs.push_back(fmt::format(R"({}="{}")", key, escaped(text)));
    }
    text_ += name_ + std::string(suffix) + (pairs.empty() ? "" : "{" + join(pairs) + "}") + " " +
             shortest(static_cast<double>(value)) + "\n";
    return *this;
  }

  void add_each(const std::map<std::string, std::int64_t>& counts, std::string_view key) {
    for (const auto& [name, count] : counts) add(count, {{key, name}});
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  static std::string escaped(std::string_view text) {
    std::string safe;
    for (const char letter : printable(text)) {
      if (letter == '"' || letter == '\\') safe += '\\';
      safe += letter;
    }
    return safe;
  }

  std::string name_;
  std::string text_;
};

void add_state(Exposition& out, const RequestContext& context) {
  const Status& status = context.status;
  out.family("build_info", "The versions of sjp and of its libslurm.")
      .add(1, {{"version", version()}, {"libslurm", libslurm_version()}});
  out.family("start_time_seconds", "When sjpd started.").add(status.started_at);
  out.family("mode", "1 for the mode in force.");
  for (const Mode mode : {Mode::observe, Mode::advise, Mode::enforce}) {
    out.add(mode == context.settings().general.mode, {{"mode", to_string(mode)}});
  }
  out.family("guard", "1 for what is known of sjp.modify in the controller.");
  for (const GuardState state : {GuardState::untested, GuardState::live, GuardState::absent}) {
    out.add(state == status.guard, {{"state", to_string(state)}});
  }
  out.family("paused", "1 after sjpctl pause.").add(status.paused);
  out.family("disabled", "1 while the disable file exists.").add(status.disabled);
  out.family("standby", "1 beside a standby controller.").add(status.standby);
  out.family("stale", "1 while the table is too old for the hook.").add(context.is_stale());
  out.family("problems", "Things that are wrong now.").add(status.problems.size());
  out.family("problem", "1 for each part that does not work now.");
  for (const auto& [part, problem] : status.problems) out.add(1, {{"part", to_string(part)}});
  out.family("poll_interval_seconds", "Longer than configured while polling backs off.")
      .add(status.node_poll_interval_s, {{"part", "nodes"}})
      .add(status.queue_poll_interval_s, {{"part", "queue"}});
}

void add_cluster(Exposition& out, const RequestContext& context) {
  const Sample& sample = context.status.sample;
  out.family("data_age_seconds", "The time since the controller was last read.")
      .add(context.now - context.status.table.nodes_read_at, {{"part", "nodes"}})
      .add(context.now - context.status.table.queue_read_at, {{"part", "queue"}});
  out.family("capacity_cpus", "CPUs of the managed nodes.").add(sample.capacity.cpus);
  out.family("allocated_cpus", "CPUs that jobs hold.").add(sample.allocated.cpus);
  out.family("free_cpus", "CPUs that a job could be given now.").add(sample.free_cpus);
  out.family("usable_cpus", "Free CPUs that the demand mix can use.").add(sample.usable_cpus);
  out.family("stranded_cpus", "Free CPUs that lack memory for a typical job.")
      .add(sample.stranded_cpus);
  out.family("capacity_memory_bytes", "Memory of the managed nodes.")
      .add(sample.capacity.mem_mb * bytes_per_mb);
  out.family("allocated_memory_bytes", "Memory that jobs hold.")
      .add(sample.allocated.mem_mb * bytes_per_mb);
  out.family("running_jobs", "Jobs that run.").add(sample.running_jobs);
  out.family("waiting_jobs", "Jobs that wait for room.").add(sample.waiting_jobs);
  out.family("pinned_jobs", "Pending jobs that sjp has pinned.").add(sample.pinned_jobs);
  const CauseCounts& counts = context.status.causes->counts;
  out.family("waiting_jobs_by_cause", "Eligible jobs of the whole cluster, by why they wait.");
  for (const CauseInfo& info : all_causes) {
    if (info.cause != Cause::no_demand)
      out.add(counts.waiting_jobs[info.cause], {{"cause", info.name}});
  }
  out.family("idle_gpus_by_cause", "Idle GPUs of all nodes in service, by why they are idle.");
  for (const CauseInfo& info : all_causes)
    out.add(counts.idle_gpus[info.cause], {{"cause", info.name}});
  out.family("idle_cpus_by_cause", "Idle CPUs of all nodes in service, by why they are idle.");
  for (const CauseInfo& info : all_causes)
    out.add(counts.idle_cpus[info.cause], {{"cause", info.name}});
}

/// A partition is there before its first start, so that a rate can count that one too.
void add_waits(Exposition& out, const RequestContext& context) {
  std::map<std::string, WaitHistogram> all = context.status.counters.waits;
  for (const Partition& partition : context.status.snapshot.cluster->partitions)
    all.try_emplace(partition.name);
  out.family("wait_seconds", "How long the jobs that started had waited, once eligible.",
             "histogram");
  for (const auto& [partition, waits] : all) {
    for (std::size_t at = 0; at < waits.within.size(); ++at) {
      out.add(waits.within.at(at),
              {{"partition", partition}, {"le", std::to_string(WaitHistogram::bounds_s.at(at))}},
              "_bucket");
    }
    out.add(waits.jobs, {{"partition", partition}, {"le", "+Inf"}}, "_bucket")
        .add(waits.total_s, {{"partition", partition}}, "_sum")
        .add(waits.jobs, {{"partition", partition}}, "_count");
  }
}

void add_loans(Exposition& out, const RequestContext& context) {
  LoanCounts counts = count_loans(context, {});
  out.family("lent_jobs", "Jobs on loan.").add(counts.jobs);
  out.family("lent_cpus", "CPUs that jobs on loan hold.").add(counts.held.cpus);
  out.family("lent_gpus", "GPUs that jobs on loan hold.").add(counts.held.gpus);
  out.family("capped_jobs_without_loan", "Capped jobs, by why they get no loan.");
  for (const RefusalInfo& info : all_refusals) {
    if (info.refusal != Refusal::none && context.status.loans)
      out.add(counts.refused[info.refusal], {{"reason", info.name}});
  }
}

void add_work(Exposition& out, const Status& status) {
  const Counters& counters = status.counters;
  out.family("placements_total", "New jobs, by placed, pinned or the reason for a decline.")
      .add_each(counters.placements, "outcome");
  out.family("observations_total", "The same, for what observe mode would have done.")
      .add_each(counters.hypothetical_placements, "outcome");
  out.family("changes_total", "Updates of pending jobs.");
  for (const auto& [what, count] : counters.changes) {
    out.add(count, {{"kind", to_string(what.first)}, {"outcome", to_string(what.second)}});
  }
  out.family("queued_changes", "Updates that wait for the rate limit.").add(status.queued_changes);
  out.family("raised_caps", "QOS whose CPU caps are raised now.").add(status.raised_caps.size());
  out.family("pulses_total", "Times that CPU caps were raised.").add(counters.pulses);
  out.family("lost_events_total", "Events that the journal lost.").add(counters.events_lost);
  out.family("actor_restarts_total", "Restarts after a failure.")
      .add_each(status.restarts, "actor");

  const auto add_costs = [&](auto member) {
    for (const auto& [call, cost] : status.costs) out.add(cost.*member, {{"call", call}});
  };
  out.family("calls_total", "Calls to the controller, and builds of the table.");
  add_costs(&CallCost::calls);
  out.family("call_failures_total", "Calls that failed.");
  add_costs(&CallCost::failures);
  out.family("call_seconds_total", "The time that calls took.");
  add_costs(&CallCost::total_s);
  out.family("call_max_seconds", "The longest call since the start.");
  add_costs(&CallCost::max_s);
}

}  // namespace

std::string metrics_text(const RequestContext& context) {
  Exposition out;
  add_state(out, context);
  if (context.has_data()) {
    add_cluster(out, context);
    add_waits(out, context);
    add_loans(out, context);
  }
  add_work(out, context.status);
  return out.text();
}

}  // namespace sjp
