#include "tests/actors/support/world.hpp"

#include <algorithm>

#include "io/slurm_conf/slurm_conf.hpp"
#include "model/util/strings.hpp"

namespace sjp::test {

using std::chrono::seconds;

std::string small_machine() {
  return "NodeName=n[1-2] CPUs=16 RealMemory=65536\n"
         "NodeName=n[3-4] CPUs=16 RealMemory=262144\n"
         "PartitionName=DEFAULT MaxTime=7-0 DefaultTime=60\n"
         "PartitionName=slim Nodes=n[1-2] Default=YES\n"
         "PartitionName=fat Nodes=n[3-4]\n";
}

SlurmConf small_conf() {
  static const SlurmConf conf =
      parse_slurm_conf(small_machine() +
                       "SelectType=select/cons_tres\n"
                       "SelectTypeParameters=CR_Core_Memory\n"
                       "DefMemPerCPU=1000\n"
                       "SchedulerParameters=bf_interval=2,sched_interval=2\n"
                       "PriorityType=priority/multifactor\n"
                       "PriorityWeightAge=100000\n"
                       "PriorityMaxAge=1-0\n"
                       "AccountingStorageType=accounting_storage/slurmdbd\n"
                       "AccountingStorageEnforce=associations,limits,qos\n");
  return conf;
}

Accounting small_accounting() {
  Accounting accounting{.qos = {{.name = "fill"}, {.name = "normal"}, {.name = "flex-normal"}},
                        .associations = {{.account = "root"}, {.account = "a1", .parent = "root"}}};
  for (const std::uint32_t uid : {1000U, 1001U, 1002U}) {
    accounting.associations.push_back({.account = "a1",
                                       .user = "user" + std::to_string(uid),
                                       .uid = uid,
                                       .is_default = true,
                                       .default_qos = "normal",
                                       .qos = {"fill", "normal"}});
  }
  return accounting;
}

std::string whereabouts(const Job& job, const Cluster& cluster) {
  const JobDetail& detail = *job.detail;
  if (job.state == JobState::ended) return "ended";
  if (job.state == JobState::running) {
    return "running on " +
           (detail.shares.empty() ? "?" : cluster.nodes[detail.shares[0].node].name);
  }
  Names partitions = detail.request.partitions;
  std::ranges::sort(partitions, std::greater{});
  const Names& nodes = detail.request.nodelist;
  return join(partitions) + (nodes.empty() ? "" : "@" + join(nodes));
}

World::World(const SlurmConf& conf, Accounting accounting)
    : cluster(conf, std::move(accounting), {.start_at = 1'700'000'000}), began_at_(cluster.now()) {
  settings.general.mode = Mode::enforce;
  // It pins most readily.
  settings.policy.score = "phi";
  journal.before_call = [this] { pass(Call::journal, [] {}); };
}

World::~World() { kill(); }

void World::start(GraphOptions options) {
  options.virtual_clock = true;
  started_at_ = cluster.now();
  dying_ = false;
  graph_ = std::make_unique<Graph>(Ports{*this, *this, this, &journal, &disable, &board_}, settings,
                                   options);
  run_graph();
}

void World::kill() {
  dying_ = true;
  graph_.reset();
}

CommandResult World::stop() {
  const CommandResult result = graph_->stop();
  advance_cluster(started_at_ + std::chrono::ceil<seconds>(graph_->now()).count());
  kill();
  return result;
}

void World::reload() {
  graph_->set_settings(settings);
  run_graph();
}

CommandResult World::command(const std::function<void(Graph&, Reply)>& give) {
  const auto result = std::make_shared<std::optional<CommandResult>>();
  give(*graph_, [result](CommandResult reply) { *result = std::move(reply); });
  run_graph();
  run_until([&] { return result->has_value(); });
  return **result;
}

void World::run_for(Seconds span_s) {
  for (const Time end = cluster.now() + span_s; cluster.now() < end;) {
    advance_cluster(cluster.now() + 1);
    run_graph();
  }
}

Seconds World::run_until(const std::function<bool()>& condition, Seconds limit_s) {
  const Time from = cluster.now();
  for (; !condition(); run_for(1)) {
    if (cluster.now() - from >= limit_s) throw Error("it did not happen in time");
  }
  return cluster.now() - from;
}

Elapsed World::age() const {
  return graph_ ? seconds(started_at_ - began_at_) + graph_->now()
                : seconds(cluster.now() - began_at_);
}

void World::advance_cluster(Time time) {
  while (!late_writes_.empty() && late_writes_.begin()->first <= time) {
    const auto late = late_writes_.extract(late_writes_.begin());
    late.mapped()();
  }
  cluster.advance_to(std::max(time, cluster.now()));
}

void World::run_graph() {
  if (graph_)
    graph_->run_until(std::max<Elapsed>(seconds(cluster.now() - started_at_), graph_->now()));
  if (dying_) kill();
}

JobId World::submit(const Request& request, Seconds run_s, std::int32_t array_tasks) {
  Request asked = request;
  asked.array = array_tasks > 1;
  return cluster.submit({.request = applied(asked, placer_.place(asked, now())),
                         .run_s = run_s,
                         .array_tasks = array_tasks});
}

JobId World::fill(const std::string& node, Seconds limit_s) {
  Request request = ask(16, gb);
  request.uid = 1002;
  request.qos = "fill";
  request.partitions = {node < "n3" ? "slim" : "fat"};
  request.nodelist = {node};
  request.time_limit_s = limit_s;
  const JobId id = cluster.submit({.request = request});
  run_until([&] { return job(id).state == JobState::running; });
  run_for(1);
  return id;
}

Job World::job(JobId id) { return cluster.read_job(id).value(); }

void World::pass(Call call, const std::function<void()>& effect,
                 const std::function<void()>& part) {
  using enum Fate::Kind;
  if (dying_) throw ControllerError("the daemon is dead");
  const Fate drawn = fate ? fate(call) : Fate{};
  const bool writes = call == Call::update_job || call == Call::set_caps;
  // A read answers as of its start, and a write lands at its end: the worse case of each.
  if (drawn.kind == succeeds && !writes) effect();
  graph_->spend(drawn.takes);
  advance_cluster(started_at_ + std::chrono::floor<seconds>(graph_->now()).count());
  if (drawn.kind == succeeds) return writes ? effect() : void();

  if (drawn.kind == throws) throw std::logic_error("a bug");
  if (writes && (drawn.kind == fails_yet_applies || drawn.kind == kills_after)) effect();
  if (writes && drawn.kind == applies_late) late_writes_.emplace(cluster.now() + 20, effect);
  if (part && drawn.kind == applies_in_part) part();
  dying_ = drawn.kind == kills_before || drawn.kind == kills_after;
  throw ControllerError("the call failed");
}

Snapshot World::read(ReadPlan plan, Time now) {
  Snapshot snapshot;
  pass(Call::read, [&] {
    snapshot = cluster.read(plan, now);
    if (on_read) on_read(plan, snapshot);
  });
  return snapshot;
}

std::optional<Job> World::read_job(JobId id) {
  std::optional<Job> found;
  pass(Call::read_job, [&] { found = cluster.read_job(id); });
  return found;
}

UpdateOutcome World::update_job(const JobChange& change) {
  if (!dying_) {
    ++update_calls_;
    if (on_update_call) on_update_call(change);
  }
  // By value, for a write that lands after this call has returned.
  const auto outcome = std::make_shared<UpdateOutcome>();
  const auto whole = [this, change, outcome] {
    *outcome = cluster.update_job(change);
    if (*outcome == UpdateOutcome::applied && on_update_applied) on_update_applied(change);
  };
  const auto comment_only = [&] {
    JobChange part = change;
    part.after = change.before;
    part.after.admin_comment = change.after.admin_comment;
    cluster.update_job(part);
  };
  pass(Call::update_job, whole, comment_only);
  return *outcome;
}

std::optional<CpuCaps> World::read_cpu_caps(const std::string& qos) {
  std::optional<CpuCaps> found;
  pass(Call::read_caps, [&] { found = cluster.read_cpu_caps(qos); });
  return found;
}

void World::set_cpu_caps(const std::string& qos, CpuCaps caps) {
  pass(Call::set_caps, [this, qos, caps] { cluster.set_cpu_caps(qos, caps); });
}

bool World::is_active() {
  pass(Call::ping, [] {});
  return !standby;
}

void World::publish(const Table& table) {
  pass(Call::publish, [&] {
    if (on_publish) on_publish(table);
    placer_.set_table(table);
  });
}

}  // namespace sjp::test
