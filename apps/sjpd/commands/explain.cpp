#include "apps/sjpd/commands/explain.hpp"

#include <nlohmann/json.hpp>

#include "apps/sjpd/commands/answer.hpp"
#include "apps/sjpd/commands/loans.hpp"
#include "apps/sjpd/daemon/help_desk.hpp"
#include "io/journal/reader.hpp"
#include "model/edit/job_edit.hpp"
#include "model/lending/ledger.hpp"
#include "model/placement/place.hpp"
#include "model/room/submitter.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::size_t max_nodes_shown = 12;

/// `old>new` as `from old to new`.
std::string from_to(const std::string& value) {
  const std::size_t arrow = value.find('>');
  if (arrow == std::string::npos) return "to " + value;
  return "from " + value.substr(0, arrow) + " to " + value.substr(arrow + 1);
}

std::string field_sentence(const std::string& key, const std::string& value) {
  if (key == "asked") return "Its user asked for " + value + ".";
  if (key == "placed") return "sjp offered it the partitions " + value + ".";
  if (key == "from") return "sjp chose among the partitions " + value + ".";
  if (key == "room") return "None had room at the time, so they were chosen by its shape alone.";
  if (key == "pin") return "sjp pinned it to " + value + ".";
  if (key == "eta") return "No node had room, and that one was due to have it soonest.";
  if (key == "released") return "sjp had pinned it to " + value + ", and released that pin.";
  if (key == "moved") return "While it waited, sjp moved it " + from_to(value) + ".";
  if (key == "widened") return "It had waited too long, so sjp widened it to " + value + ".";
  if (key == "qos")
    return "A cap held it, so sjp lent it idle room, and changed its QOS " + from_to(value) + ".";
  if (key == "owed") return "It is under that cap, but for the loans that Slurm counts against it.";
  if (key == "skipped" && value == to_string(Decline::observe))
    return "At submission sjp was paused or in observe mode, and left it to the site's own rule.";
  if (key == "skipped") return "At submission sjp left it to the site's own rule: " + value + ".";
  if (key == "unflexed") return "sjp lent it the QOS " + value + ", and took that back.";
  if (key == "left" && value == "undo") return "After an undo, sjp leaves it alone.";
  if (key == "left") return "A person changed it, so sjp leaves it alone.";
  return "";
}

std::string verdict_of(const Placement& placement) {
  if (!placement.placed()) {
    return "sjp would leave it to the site's own rule: " +
           std::string(to_string(placement.decline)) + ".";
  }
  const std::string pin = placement.pin.empty() ? "" : ", pinned to " + placement.pin;
  return "It would go to " + join(placement.partitions) + pin +
         (placement.has_room ? "." : ", and wait there for room.");
}

/// `place` answers as enforce mode would.
Json caveat_of(const RequestContext& context) {
  const Status& status = context.status;
  const Mode mode = context.settings().general.mode;
  if (status.paused || status.disabled || status.dry_run || mode == Mode::observe) {
    return "That is what enforce mode would do. At present sjp changes nothing.";
  }
  return mode == Mode::advise ? Json("In advise mode, no job is pinned.") : Json();
}

void add_candidates(Json& view, const Explanation& explanation) {
  Json& partitions = view["candidate_partitions"] = Json::array();
  for (const Explanation::PartitionRow& row : explanation.partitions) {
    partitions.push_back({{"partition", row.name},
                          {"tier", row.tier},
                          {"nodes_with_room", row.nodes_with_room},
                          {"loss", row.cost ? Json(rounded(*row.cost)) : Json()},
                          {"chosen", row.chosen},
                          {"barred", row.barred},
                          {"filter", row.filter}});
  }
  Json& nodes = view["candidate_nodes"] = Json::array();
  for (const Explanation::NodeRow& row : explanation.nodes) {
    if (nodes.size() == max_nodes_shown) break;
    nodes.push_back({{"node", row.name},
                     {"free_cpus", row.free.cpus},
                     {"free_mem_mb", row.free.mem_mb},
                     {"loss", rounded(row.loss)},
                     {"mismatch", rounded(row.mismatch)},
                     {"finalist", row.finalist},
                     {"kept", false}});
  }
}

const Job* find_job(const RequestContext& context, JobId id) {
  if (!context.has_data()) return nullptr;
  const Queue& queue = *context.status.snapshot.queue;
  if (const Job* const job = queue.find(id)) return job;
  const Job* const array = queue.find({.number = id.number});
  const bool holds_task =
      array != nullptr && std::ranges::binary_search(array->detail->queued_tasks, id.task);
  return holds_task ? array : nullptr;
}

Json view_of_queued(const RequestContext& context, const Job& job, const JobAnswer& answer,
                    const Viewer& viewer) {
  Names nodes;
  for (const NodeAllocation& share : job.detail->shares) {
    nodes.push_back(context.status.snapshot.cluster->nodes[share.node].name);
  }
  Json view = job_view(context, job, viewer);
  view["nodes"] = compress_hostlist(nodes);
  view["story"] = mark_story(job.detail->mark);
  const std::optional<Refusal> refusal = refusal_of(context, job);
  view["no_loan"] = refusal ? Json(info_of(*refusal).name) : Json();
  if (refusal && refusal != Refusal::none)
    view["story"].push_back("It gets no loan because " + std::string(info_of(*refusal).because) +
                            ".");
  const bool hides_nodes =
      viewer.only_uid && (context.is_private("nodes") || context.is_private("partitions"));
  view["now"] =
      hides_nodes ? Json() : place_view(context, as_submitted(job, *context.status.table.site));
  if (hides_nodes) return view;
  for (Json& node : view["now"]["candidate_nodes"])
    node["kept"] = contains(answer.kept_nodes, node.at("node").get<std::string>());
  return view;
}

Json view_of_past(JobId id, const JobRecord& record, const Viewer& viewer) {
  return {{"job", to_string(id)},
          {"user", viewer.sees_names ? Json(record.user) : Json()},
          {"account", record.account},
          {"state", "no longer in the queue"},
          {"cpus", record.size.cpus},
          {"mem_mb", record.size.mem_mb},
          {"waited_s", record.start_at == 0 ? Json() : Json(record.start_at - record.submit_at)},
          {"nodes", compress_hostlist(record.nodes)},
          {"story", Json::array()},
          {"no_loan", nullptr},
          {"now", nullptr}};
}

Json history_of(const std::vector<Entry>& entries, const JobRecord& record) {
  std::multimap<Time, std::string> lines = {{record.submit_at, "submitted"}};
  for (const Entry& entry : entries) {
    if (entry.kind == "placement" || entry.kind == "observation") {
      lines.emplace(record.submit_at, entry.text);
    } else if (entry.kind != to_string(ChangeKind::touch)) {
      lines.emplace(entry.at, entry.kind + " (" + entry.outcome + "): " + entry.text);
    }
  }
  if (record.start_at != 0) {
    lines.emplace(record.start_at, "started on " + compress_hostlist(record.nodes));
  }
  if (record.end_at != 0) lines.emplace(record.end_at, "ended");
  Json history = Json::array();
  for (const auto& [at, text] : lines) history.push_back({{"at", at}, {"event", text}});
  return history;
}

struct Past {
  std::optional<JobRecord> record;
  std::vector<Entry> entries;
  std::string error;
};

Past past_of(const RequestContext& context, JobId id) {
  try {
    const JournalReader journal(context.settings().general.database);
    Past past{.record = journal.job(id)};
    if (past.record) {
      past.entries = journal.entries({.period = {.since = past.record->first_at}, .job = id});
    }
    return past;
  } catch (const Error& error) {
    return {.error = error.what()};
  }
}

/// The forecast for a job that would go to those partitions, and a sentence on it.
void add_forecast(const RequestContext& context, Request request, const Viewer& viewer,
                  Json& view) {
  view.update(forecast_json({}));
  view["outlook"] = nullptr;
  const Site& site = *context.status.table.site;
  const auto home = request.partitions.empty() ? std::nullopt
                                               : site.cluster.find_partition(request.partitions[0]);
  if (!context.help_desk || !home || request.held || request.conditional) return;
  const Submitter submitter = submitter_of(site, request);
  std::tie(request.account, request.qos) =
      std::pair(std::string(submitter.account), std::string(submitter.qos));
  if (!request.time_limit_s) {
    const Qos* const qos = context.status.snapshot.accounting->find_qos(request.qos);
    request.time_limit_s = std::min(time_limit_in(site.cluster.partitions[*home], request),
                                    qos != nullptr ? qos->limits.max_wall_s : unlimited);
  }
  // Without accounting, no limit turns on who it is.
  const std::string user =
      submitter.association != nullptr ? submitter.association->user : std::to_string(request.uid);
  try {
    const JobAnswer answer =
        context.help_desk->answer_for(context, request, user, viewer.is_trusted);
    view.update(forecast_json(answer.forecast));
    view["outlook"] =
        answer.why ? "Slurm would refuse it, or never start it: " + answer.why->behind + "."
        : answer.forecast.likely_at == never ? "No start can be foreseen."
                                             : forecast_sentence(answer.forecast, answer.now);
  } catch (const Error& error) {
    view["notes"].push_back(std::string("There is no forecast: ") + error.what() + ".");
  }
}

}  // namespace

Names mark_story(const Mark& mark) {
  if (mark.empty()) return {"It has no mark: sjp neither placed nor changed it."};
  Names story;
  for (const auto& [key, value] : mark.fields()) {
    // A later pin outdates an earlier one.
    if (key == "released" && !mark.pin.empty()) continue;
    std::string sentence = field_sentence(key, value);
    if (!sentence.empty()) story.push_back(std::move(sentence));
  }
  return story;
}

Json place_view(const RequestContext& context, const Request& request) {
  Explanation explanation;
  const Placement placement = place(context.status.table, request, context.now, &explanation);
  Json view = {{"placed", placement.placed()},
               {"declined", placement.placed() ? Json() : Json(to_string(placement.decline))},
               {"partitions", placement.partitions},
               {"pin", placement.pin},
               {"room", placement.has_room},
               {"cpus", placement.size.cpus},
               {"mem_mb", placement.size.mem_mb},
               {"verdict", verdict_of(placement)},
               {"caveat", caveat_of(context)},
               {"steps", explanation.steps}};
  add_candidates(view, explanation);
  return view;
}

Json new_job_view(const RequestContext& context, Request request, const Viewer& viewer) {
  const Site& site = *context.status.table.site;
  const Cluster& cluster = site.cluster;
  const auto could_run_it = [&](const Partition& partition) {
    return partition.state == PartitionState::up &&
           !shape_in(cluster, partition, request).nodes.empty();
  };
  Names notes;
  std::optional<PartitionIndex> home = request.partitions.empty()
                                           ? cluster.default_partition()
                                           : cluster.find_partition(request.partitions[0]);
  if (request.partitions.empty() && !(home && could_run_it(cluster.partitions[*home]))) {
    if (const auto other = std::ranges::find_if(cluster.partitions, could_run_it);
        other != cluster.partitions.end()) {
      home = cluster.find_partition(other->name);
      request.routed_to = {other->name};
      notes.push_back(
          "The default partition could not run it, so this takes your site's rule to choose " +
          other->name + ". Name another with -p.");
    }
  }
  const bool is_capped = home && would_be_capped(context.status.snapshot, site, request, *home);
  if (is_capped)
    notes.emplace_back("A cap of its QOS or association would hold it now, whatever the room.");
  Json view = place_view(context, request);
  view["capped"] = is_capped;
  view["notes"] = notes;
  const bool is_steered = view.at("placed").get<bool>() && view.at("caveat").is_null();
  if (is_steered) request.partitions = view.at("partitions").get<Names>();
  if (request.partitions.empty() && home) request.partitions = {cluster.partitions[*home].name};
  add_forecast(context, std::move(request), viewer, view);
  return view;
}

Json explain_view(const RequestContext& context, JobId id, const Viewer& viewer) {
  const Job* const job = find_job(context, id);
  Past past = past_of(context, id);
  // Slurm uses an id again, and the journal may know only its last owner.
  if (past.record && job != nullptr && past.record->uid != job->detail->request.uid) past = {};
  const bool visible = job != nullptr ? viewer.sees(job->detail->request.uid)
                                      : past.record && viewer.sees(past.record->uid);
  if (!visible) {
    throw Error("sjpd knows no job " + to_string(id) + (viewer.only_uid ? " of yours" : "") +
                "; a new job shows within " + duration_text(context.status.queue_poll_interval_s));
  }
  const JobAnswer answer = job != nullptr ? answer_of(context, id, *job, viewer)
                                          : answer_of(context, id, *past.record, viewer);
  Json view = job != nullptr ? view_of_queued(context, *job, answer, viewer)
                             : view_of_past(id, *past.record, viewer);
  view.update(answer_json(answer, viewer.sees_names));
  // A task may still be in its array's record.
  view["job"] = to_string(id);
  view["history"] = past.record ? history_of(past.entries, *past.record) : Json::array();
  if (!past.error.empty()) view["warnings"] = {past.error};
  return view;
}

}  // namespace sjp
