#include "tests/support/rack.hpp"

#include <algorithm>

#include "model/edit/manual_edits.hpp"
#include "model/pending/pin_expiry.hpp"
#include "model/pending/recheck.hpp"
#include "model/pending/starvation.hpp"
#include "model/slurm/job_size.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"

namespace sjp::test {

Request ask(std::int32_t cpus, std::int64_t mem_mb) {
  return {
      .uid = 1000, .cpus_per_task = cpus, .memory = Memory{.mb = mem_mb}, .time_limit_s = hour_s};
}

Rack::Rack() {
  settings.general.mode = Mode::enforce;
  // Most rules are told in its terms.
  settings.policy.score = "phi";
}

Rack Rack::slim_fat() {
  Rack rack;
  const auto add = [&](const char* partition, std::initializer_list<const char*> numbers,
                       std::int32_t cpus, std::int64_t mem_mb) {
    for (const char* number : numbers) {
      rack.add_node(std::string("node") + number, cpus, mem_mb, {partition});
    }
  };
  add("slim1", {"12", "13"}, 288, 1537338);
  add("slim1", {"16", "17"}, 256, 1537407);
  add("slim2", {"01"}, 256, 1021540);
  add("slim2", {"02"}, 192, 505529);
  add("slim2", {"03", "04", "05", "06", "07"}, 192, 1021567);
  add("fat1", {"14", "15"}, 288, 2311479);
  add("fat2", {"08"}, 192, 2041663);
  add("fat2", {"09"}, 256, 2041636);
  std::int32_t tier = 10;
  for (Partition& partition : rack.cluster.partitions) partition.priority_tier = tier--;
  return rack;
}

Node& Rack::add_node(const std::string& name, std::int32_t cpus, std::int64_t mem_mb,
                     const Names& partitions) {
  for (const std::string& one : partitions) {
    if (!cluster.find_partition(one)) {
      cluster.partitions.push_back({.name = one, .is_default = cluster.partitions.empty()});
    }
    partition(one).nodes.push_back(static_cast<NodeIndex>(cluster.nodes.size()));
  }
  states.emplace_back();
  return cluster.nodes.emplace_back(
      Node{.name = name, .capacity = {.cpus = cpus, .mem_mb = mem_mb}});
}

Partition& Rack::partition(std::string_view name) {
  return cluster.partitions[cluster.find_partition(name).value()];
}

NodeIndex Rack::index_of(std::string_view node) const {
  const auto found = std::ranges::find(cluster.nodes, node, &Node::name);
  if (found == cluster.nodes.end()) throw Error("no node " + std::string(node));
  return static_cast<NodeIndex>(found - cluster.nodes.begin());
}

JobId Rack::run(std::string_view node, Request request) {
  const NodeIndex index = index_of(node);
  const Tres held = queued_need_on(cluster, cluster.nodes[index], request);
  const JobId id = enqueue(std::move(request));
  job(id).state = JobState::running;
  edit(id, [&](JobDetail& detail) {
    detail.start_at = now;
    detail.shares = {{.node = index, .held = held}};
  });
  states[index].allocated += held;
  return id;
}

JobId Rack::enqueue(Request request, std::uint32_t priority) {
  if (request.partitions.empty()) {
    request.partitions = {cluster.partitions[cluster.default_partition().value()].name};
  }
  const JobId id{.number = ++last_id_};
  queue.jobs.push_back({.id = id,
                        .reason = Reason::resources,
                        .priority = priority,
                        .detail = std::make_shared<JobDetail>()});
  edit(id, [&](JobDetail& detail) {
    detail.request = std::move(request);
    detail.submit_at = detail.eligible_at = now;
  });
  return id;
}

JobId Rack::submit(const Request& request, std::uint32_t priority) {
  return enqueue(applied(request, place(request)), priority);
}

void Rack::finish(JobId id) {
  for (const NodeAllocation& share : job(id).detail->shares)
    states[share.node].allocated -= share.held;
  job(id).state = JobState::ended;
}

Job& Rack::job(JobId id) {
  const auto found = std::ranges::find(queue.jobs, id, &Job::id);
  if (found == queue.jobs.end()) throw Error("no job " + to_string(id));
  return *found;
}

void Rack::edit(JobId id, const std::function<void(JobDetail&)>& change) {
  auto detail = std::make_shared<JobDetail>(*job(id).detail);
  change(*detail);
  detail->mark = parse_comment(detail->request.admin_comment).mark;
  job(id).detail = detail;
}

void Rack::apply(const JobChange& change) {
  if (!same_fields(change.before, fields_of(request_of(change.job)))) {
    throw Error("the guard would refuse the change of job " + to_string(change.job));
  }
  edit(change.job, [&](JobDetail& detail) {
    detail.request.partitions = change.after.partitions;
    detail.request.nodelist = change.after.nodelist;
    detail.request.exclude = change.after.exclude;
    detail.request.qos = change.after.qos;
    detail.request.admin_comment = change.after.admin_comment;
  });
}

std::size_t Rack::apply(const ChangeSet& plan) {
  for (const JobChange& change : plan.changes) apply(change);
  return plan.changes.size();
}

Snapshot Rack::snapshot() const {
  return {.cluster = std::make_shared<Cluster>(cluster),
          .accounting = std::make_shared<Accounting>(accounting),
          .reservations = std::make_shared<Reservations>(reservations),
          .queue = std::make_shared<Queue>(Queue{JobList(queue.jobs), queue.plans}),
          .nodes = std::make_shared<NodeStates>(states),
          .nodes_read_at = now,
          .queue_read_at = now};
}

Placement Rack::place(const Request& request) const { return sjp::place(table(), request, now); }

ChangeSet Rack::recheck(const ManualEdits& manual_edits, bool may_pin) const {
  return sjp::recheck(snapshot(), table(), manual_edits, may_pin, 1000, now);
}

ChangeSet Rack::release_pins() const { return sjp::release_pins(snapshot(), table(), now); }

ChangeSet Rack::widen_starved() const { return sjp::widen_starved(snapshot(), table(), now); }

std::string Rack::answer(const Request& request) const {
  const Placement placement = place(request);
  if (!placement.placed()) return std::string(to_string(placement.decline));
  return join(placement.partitions) + (placement.pin.empty() ? "" : "@" + placement.pin);
}

std::string Rack::where(JobId id) {
  const Request& request = request_of(id);
  return join(request.partitions) + (request.nodelist.empty() ? "" : "@" + join(request.nodelist));
}

}  // namespace sjp::test
