#include "sim/replay/port/controller.hpp"

#include "model/daemon/conditional_update.hpp"
#include "model/daemon/update_recovery.hpp"
#include "model/util/strings.hpp"
#include "sim/replay/port/admission.hpp"
#include "sim/replay/port/parts.hpp"

namespace sjp {
namespace {

using engine::JobRecord;

std::shared_ptr<const NodeStates> node_states(const engine::Machine& machine) {
  const engine::Allocations& allocations = machine.allocations();
  const bool counts_gres = !machine.cluster().gres.empty();
  NodeStates states(allocations.sizes().size());
  for (NodeIndex node = 0; node < states.size(); ++node) {
    const Tres& all = allocations.sizes()[node].capacity;
    const Tres& free = allocations.free()[node];
    // Field by field, since this runs for every node after every start and end.
    Tres& allocated = states[node].allocated;
    allocated.cpus = all.cpus - free.cpus;
    allocated.gpus = all.gpus - free.gpus;
    allocated.mem_mb = all.mem_mb - free.mem_mb;
    if (counts_gres) allocated.gres = (all - free).gres;
    states[node].condition = machine.condition(node);
  }
  return std::make_shared<const NodeStates>(std::move(states));
}

/// A call carries only the fields that differ, so the others stay as they now are.
JobFields with_differences(JobFields fields, const JobFields& before, const JobFields& after) {
  if (!same_set(before.partitions, after.partitions)) fields.partitions = after.partitions;
  if (!same_set(before.nodelist, after.nodelist)) fields.nodelist = after.nodelist;
  if (!same_set(before.exclude, after.exclude)) fields.exclude = after.exclude;
  if (before.qos != after.qos) fields.qos = after.qos;
  if (before.admin_comment != after.admin_comment) fields.admin_comment = after.admin_comment;
  return fields;
}

/// Returns false where Slurm refuses, because the job is no longer pending.
bool write(SimulatedController::Parts& parts, JobRecord& record, const JobFields& fields) {
  if (record.state == JobState::ended) return false;
  if (record.state == JobState::pending) {
    parts.rewrite(record, fields);
    return true;
  }
  JobFields only_pin_and_comment = fields_of(record.detail->request);
  const bool resizes = !same_set(only_pin_and_comment.nodelist, fields.nodelist);
  only_pin_and_comment.nodelist = fields.nodelist;
  only_pin_and_comment.admin_comment = fields.admin_comment;
  if (!same_fields(only_pin_and_comment, fields)) return false;
  if (resizes && (fields.nodelist.empty() || !parts.resize(record, fields.nodelist))) return false;
  JobDetail& detail = parts.job_table.edit(record);
  detail.request.admin_comment = fields.admin_comment;
  detail.mark = parse_comment(fields.admin_comment).mark;
  return true;
}

std::vector<JobRecord*> live_records(engine::JobTable& job_table, JobId id) {
  std::vector<JobRecord*> records = job_table.records_of(id);
  std::erase_if(records, [](const JobRecord* record) { return record->state == JobState::ended; });
  if (records.empty()) throw ControllerError("job " + to_string(id) + " is not in the queue");
  job_table.split_off(id);
  return records;
}

}  // namespace

SimulatedController::SimulatedController(SlurmConf conf, Accounting accounting,
                                         ControllerOptions options)
    : parts_(std::make_unique<Parts>(std::move(conf), std::move(accounting), options)) {}

SimulatedController::~SimulatedController() = default;

Snapshot SimulatedController::read(ReadPlan plan, Time now) {
  Parts& parts = *parts_;
  Snapshot& shown = parts.shown;
  const engine::Engine::Versions& versions = parts.engine.versions();
  const bool is_first = !shown.cluster;
  if (is_first) shown.cluster = std::make_shared<const Cluster>(cluster());
  if (is_first || (plan.accounting && parts.shown_accounting_version != accounting_version())) {
    shown.accounting = std::make_shared<const Accounting>(parts.engine.accounts().accounting());
    parts.shown_accounting_version = accounting_version();
  }
  if (is_first || plan.queue) {
    shown.queue = parts.job_table.queue();
    shown.queue_read_at = now;
  }
  if (is_first || parts.shown_versions.reservations != versions.reservations) {
    shown.reservations =
        std::make_shared<const Reservations>(parts.engine.machine().reservations());
  }
  if (is_first || parts.shown_versions.nodes != versions.nodes) {
    shown.nodes = node_states(parts.engine.machine());
  }
  parts.shown_versions = versions;
  shown.nodes_read_at = now;
  return shown;
}

std::optional<Job> SimulatedController::read_job(JobId id) { return parts_->job_table.job(id); }

UpdateOutcome SimulatedController::update_job(const JobChange& change) {
  // A task gets a record of its own even if the update then fails.
  parts_->job_table.split_off(change.job);
  const std::optional<Job> job = read_job(change.job);
  if (!job || (parts_->has_guard && !still_applies(change, *job))) {
    return UpdateOutcome::refused;
  }
  bool is_applied = false;
  for (JobRecord* record : parts_->job_table.records_of(change.job)) {
    // For the bare id of an array, only the tasks that are still in its record.
    if (record->id != change.job && !record->is_in_array_record) continue;
    JobFields fields =
        with_differences(fields_of(record->detail->request), change.before, change.after);
    fields.admin_comment = parts_->has_guard
                               ? std::string(without_expectation(change.after.admin_comment))
                               : guarded_comment(change);
    is_applied = write(*parts_, *record, fields) || is_applied;
  }
  return is_applied ? UpdateOutcome::applied : UpdateOutcome::refused;
}

std::optional<CpuCaps> SimulatedController::read_cpu_caps(const std::string& qos) {
  const Qos* const found = parts_->engine.accounts().accounting().find_qos(qos);
  return found == nullptr ? std::nullopt : std::optional(found->cpu_caps);
}

void SimulatedController::set_cpu_caps(const std::string& qos, CpuCaps caps) {
  if (!parts_->engine.set_cpu_caps(qos, caps)) {
    throw ControllerError("there is no QOS " + printable(qos));
  }
  ++parts_->accounting_version;
}

Time SimulatedController::now() const { return parts_->engine.now(); }

Time SimulatedController::next_event_at() const { return parts_->engine.next_event_at(); }

void SimulatedController::advance_to(Time time) {
  parts_->engine.move_to(time);
  parts_->engine.settle();
}

std::uint64_t SimulatedController::nodes_version() const {
  return parts_->engine.versions().nodes + parts_->engine.versions().reservations;
}

std::uint64_t SimulatedController::queue_version() const { return parts_->job_table.version(); }

std::uint64_t SimulatedController::accounting_version() const { return parts_->accounting_version; }

const Cluster& SimulatedController::cluster() const { return parts_->engine.conf().cluster; }

std::size_t SimulatedController::live_jobs() const { return parts_->engine.live_jobs(); }

JobId SimulatedController::submit(const Submission& submission) {
  engine::Engine& engine = parts_->engine;
  Submission named = submission;
  const Request& request = named.request;
  if (named.user.empty()) named.user = engine.accounts().user_named(request.uid);
  const std::vector<PartitionIndex> partitions = engine::partitions_of(cluster(), request);
  engine::check_submission(
      engine, request, engine.accounts().owner(named.user, request.account, request.qos),
      partitions, time_limit_in(engine.conf().cluster.partitions[partitions.front()], request));
  const JobId id = {.number = parts_->next_id++};
  const engine::JobTerms terms =
      parts_->terms_of({.request = request, .user = named.user}, engine::Access::checked);
  const auto detail = parts_->detail_of(named, terms, now());
  const bool is_array = detail->request.array;
  for (std::int32_t task = 0; task < (is_array ? submission.array_tasks : 1); ++task) {
    parts_->enter(detail, terms,
                  {.id = {id.number, is_array ? static_cast<std::uint32_t>(task) : JobId::no_task},
                   .run_s = submission.run_s,
                   .nice = submission.nice,
                   .throttle = submission.throttle});
  }
  return id;
}

void SimulatedController::update_as_user(JobId id, const JobFields& fields) {
  bool is_applied = false;
  for (JobRecord* record : live_records(parts_->job_table, id)) {
    is_applied = write(*parts_, *record, fields) || is_applied;
  }
  if (!is_applied) throw ControllerError("job " + to_string(id) + " is no longer pending");
}

void SimulatedController::set_held(JobId id, bool held) {
  for (JobRecord* record : live_records(parts_->job_table, id)) {
    if (record->state != JobState::pending || record->detail->request.held == held) continue;
    JobDetail& detail = parts_->job_table.edit(*record);
    detail.request.held = held;
    detail.eligible_at = held ? never : std::max(now(), detail.request.begin_at);
    parts_->engine.set_eligible_at(record->slot, detail.eligible_at);
  }
}

void SimulatedController::requeue(JobId id) {
  for (JobRecord* record : live_records(parts_->job_table, id)) {
    if (record->state != JobState::running) continue;
    parts_->job_table.preempted(record->slot, engine::PreemptMode::requeue);
    parts_->engine.requeue(record->slot, parts_->terms_of(*record->detail, record->access),
                           record->detail->eligible_at);
  }
}

void SimulatedController::cancel(JobId id) {
  for (const JobRecord* record : live_records(parts_->job_table, id))
    parts_->engine.cancel(record->slot);
}

void SimulatedController::set_node_condition(NodeIndex node, NodeCondition condition) {
  parts_->engine.set_node_condition(node, condition);
}

void SimulatedController::add_reservation(Reservation reservation) {
  parts_->engine.add_reservation(std::move(reservation));
}

void SimulatedController::remove_reservation(std::string_view name) {
  parts_->engine.remove_reservation(name);
}

void SimulatedController::set_guard(bool on) { parts_->has_guard = on; }

}  // namespace sjp
