#include "io/slurm/jobs.hpp"

#include <pwd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <tuple>

#include "model/slurm/hostlist.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/strings.hpp"

namespace sjp::slurm {
namespace {

JobState state_of(const slurm_job_info_t& record) {
  const std::uint32_t base = record.job_state & JOB_STATE_BASE;
  if (base == JOB_PENDING) return JobState::pending;
  return base == JOB_RUNNING || base == JOB_SUSPENDED ? JobState::running : JobState::ended;
}

bool is_usage_limit(std::uint32_t reason) {
  // Slurm has added these in runs, and never renumbers them.
  constexpr std::array<std::pair<std::uint32_t, std::uint32_t>, 8> runs = {
      {{WAIT_ASSOC_JOB_LIMIT, WAIT_ASSOC_TIME_LIMIT},
       {WAIT_QOS_THRES, WAIT_QOS_TIME_LIMIT},
       {WAIT_QOS_GRP_CPU, WAIT_ASSOC_MAX_SUB_JOB},
       {WAIT_ASSOC_GRP_UNK, WAIT_QOS_MIN_BB},
       {WAIT_QOS_MAX_BB_PER_ACCT, WAIT_QOS_MAX_SUB_JOB_PER_ACCT},
       {WAIT_ACCOUNT_POLICY, WAIT_ACCOUNT_POLICY},
       {WAIT_ASSOC_GRP_BILLING, WAIT_QOS_MIN_BILLING},
       run_minutes_reasons}};
  return std::ranges::any_of(runs,
                             [=](auto run) { return reason >= run.first && reason <= run.second; });
}

Reason reason_of(const slurm_job_info_t& record) {
  if (state_of(record) != JobState::pending) return Reason::none;
  switch (record.state_reason) {
    case WAIT_NO_REASON:
      return Reason::none;
    case WAIT_RESOURCES:
      return Reason::resources;
    case WAIT_PRIORITY:
      return Reason::priority;
    case WAIT_NODE_NOT_AVAIL:
      return Reason::node_unavailable;
    case FAIL_BAD_CONSTRAINTS:
      return Reason::bad_constraints;
    case WAIT_QOS_MAX_CPU_PER_USER:
      return Reason::user_cpu_cap;
    case WAIT_QOS_MAX_CPU_PER_ACCT:
      return Reason::account_cpu_cap;
    case WAIT_QOS_MAX_JOB_PER_USER:
    case WAIT_QOS_MAX_JOB_PER_ACCT:
    case WAIT_QOS_MAX_MEM_PER_USER:
    case WAIT_QOS_MAX_MEM_PER_ACCT:
    case WAIT_QOS_MAX_NODE_PER_USER:
    case WAIT_QOS_MAX_NODE_PER_ACCT:
    case WAIT_QOS_MAX_GRES_PER_USER:
    case WAIT_QOS_MAX_GRES_PER_ACCT:
    case WAIT_ASSOC_MAX_JOBS:
    case WAIT_ASSOC_GRP_JOB:
    case WAIT_ASSOC_GRP_CPU:
    case WAIT_ASSOC_GRP_MEM:
    case WAIT_ASSOC_GRP_NODE:
    case WAIT_ASSOC_GRP_GRES:
      return Reason::running_cap;
    case WAIT_HELD:
    case WAIT_HELD_USER:
    case WAIT_MAX_REQUEUE:
      return Reason::held;
    case WAIT_DEPENDENCY:
    case WAIT_DEP_INVALID:
      return Reason::dependency;
    case WAIT_ARRAY_TASK_LIMIT:
      return Reason::throttle;
    case WAIT_LICENSES:
      return Reason::licenses;
    case WAIT_TIME:
      return Reason::begin_time;
    default:
      return is_usage_limit(record.state_reason) ? Reason::usage_limit : Reason::other;
  }
}

std::int32_t count_of(std::uint32_t value) { return cap_of(value) == no_cap ? 0 : cap_of(value); }
std::int32_t count_of(std::uint16_t value) { return value < NO_VAL16 ? value : 0; }

Names hosts_in(const char* ranges) {
  // What we cannot expand is still a person's choice, so it stays as one name.
  if (auto hosts = try_expand_hostlist(text_of(ranges))) return std::move(*hosts);
  return {ranges};
}

bool is_stated(std::uint16_t value) { return count_of(value) > 0; }

bool has_layout(const slurm_job_info_t& record) {
  return std::ranges::any_of(
      std::array{record.sockets_per_node, record.cores_per_socket, record.threads_per_core,
                 record.ntasks_per_core, record.ntasks_per_socket},
      is_stated);
}

/// The same fields as in the hook, and `--deadline`, which only the queue shows.
bool shapes_node(const slurm_job_info_t& record) {
  const auto is_text = [](const char* text) { return !text_of(text).empty(); };
  return std::ranges::any_of(
             std::initializer_list<std::uint16_t>{
                 record.core_spec, record.boards_per_node, record.sockets_per_board,
                 record.ntasks_per_board, record.ntasks_per_tres, record.contiguous, record.reboot},
             is_stated) ||
         std::ranges::any_of(std::array{record.batch_features, record.network}, is_text) ||
         count_of(record.pn_min_tmp_disk) > 0 || count_of(record.time_min) > 0 ||
         count_of(record.req_switch) > 0 || record.deadline > 0 || has_newer_constraint(record) ||
         count_of(record.shared) > JOB_SHARED_OK || (record.bitflags & SPREAD_JOB) != 0 ||
         count_of(record.num_tasks) > count_of(record.num_cpus);
}

Request request_of(const slurm_job_info_t& record, Time now) {
  const bool pending = state_of(record) == JobState::pending;
  // Slurm shows 1 where the user stated nothing.
  const auto if_stated = [&](std::int32_t count, bool stated) {
    return stated || count > 1 ? count : 0;
  };
  // From 24.11 a job that no scheduler has tested shows one node at most. For one task that says
  // nothing.
  const bool has_one_task =
      count_of(record.num_tasks) <= 1 && count_of(record.ntasks_per_node) <= 1;
  const std::int32_t max_nodes = if_stated(count_of(stated_max_nodes(record)), !has_one_task);

  // For a job without -N, the queue shows an estimate, which can be more nodes than it has tasks.
  const bool states_tasks = (record.bitflags & JOB_NTASKS_SET) != 0;
  const std::int32_t min_nodes = std::min(
      count_of(record.num_nodes), states_tasks && count_of(record.num_tasks) == 1 ? 1 : no_cap);

  Request request{
      .uid = record.user_id,
      .account = std::string(text_of(record.account)),
      .qos = std::string(text_of(record.qos)),
      .partitions = split(text_of(record.partition)),
      .nodelist = hosts_in(record.req_nodes),
      .exclude = hosts_in(record.exc_nodes),
      .tasks = if_stated(count_of(record.num_tasks), states_tasks),
      .cpus_per_task =
          if_stated(count_of(record.cpus_per_task), (record.bitflags & JOB_CPUS_SET) != 0),
      .tasks_per_node = count_of(record.ntasks_per_node),
      .min_cpus = std::max({1, count_of(record.num_cpus), count_of(record.pn_min_cpus)}),
      .min_nodes = if_stated(min_nodes, max_nodes > 0),
      .max_nodes = max_nodes,
      .constraint = std::string(text_of(record.features)),
      .prefer = std::string(text_of(record.prefer)),
      .reservation = std::string(text_of(record.resv_name)),
      .has_layout = has_layout(record),
      .shapes_node = shapes_node(record),
      .batch = record.batch_flag != 0,
      .requeues = record.batch_flag != 0 && record.requeue != 0,
      .exclusive = record.shared == JOB_SHARED_NONE,
      .held = pending && record.priority == 0,
      .conditional = !text_of(record.dependency).empty() || !text_of(record.licenses).empty() ||
                     !text_of(record.burst_buffer).empty(),
      .array = record.array_job_id != 0,
      .heterogeneous = record.het_job_id != 0,
      .cron = (record.bitflags & CRON_JOB) != 0,
      .begin_at = pending && record.eligible_time > now ? record.eligible_time : 0,
      .admin_comment = std::string(text_of(record.admin_comment))};
  if (record.pn_min_memory != NO_VAL64) request.memory = memory_of(record.pn_min_memory);
  if (record.time_limit != NO_VAL) request.time_limit_s = seconds_of_minutes(record.time_limit);
  set_gres(request, {.per_job = text_of(record.tres_per_job),
                     .per_node = text_of(record.tres_per_node),
                     .per_socket = text_of(record.tres_per_socket),
                     .per_task = text_of(record.tres_per_task),
                     .cpus_per_tres = text_of(record.cpus_per_tres),
                     .mem_per_tres = text_of(record.mem_per_tres)});
  return request;
}

/// No public call gives a job's memory on each node, so the total is split as the job asked for it.
std::vector<NodeAllocation> shares_of(const slurm_job_info_t& record, const NodeList& nodes,
                                      bool counts_memory) {
  const auto places = nodes.at_positions(record.node_inx);
  const auto count = static_cast<std::int32_t>(places.size());
  const Memory asked = memory_of(record.pn_min_memory);
  const TresText total = parse_tres(text_of(record.tres_alloc_str)).value_or(TresText{});
  const auto total_mb = static_cast<double>(counts_memory ? total.mem_mb.value_or(0) : 0);
  const std::int32_t total_cpus = std::max(count_of(record.num_cpus), 1);
  std::vector<NodeAllocation> shares;
  for (std::int32_t nth = 0; nth < count; ++nth) {
    const auto at = static_cast<std::size_t>(nth);
    if (!places[at]) continue;
    const Tres& capacity = nodes.nodes()[*places[at]].capacity;
    const std::int32_t even_cpus = total_cpus / count + (nth < total_cpus % count ? 1 : 0);
    Tres held{.cpus = count == 1 ? total_cpus : cpus_on_nth_node(record, nth).value_or(even_cpus)};
    const double part = asked.per_cpu ? static_cast<double>(held.cpus) / total_cpus : 1.0 / count;
    const bool takes_all = counts_memory && asked.mb == 0 && record.mem_per_tres == nullptr;
    held.mem_mb = takes_all ? capacity.mem_mb : std::llround(total_mb * part);
    if (at < record.gres_detail_cnt) nodes.count_gres(record.gres_detail_str[at], held);
    shares.push_back({.node = *places[at], .held = held});
  }
  return shares;
}

void add_plans(const slurm_job_info_t& record, const NodeList& nodes, Queue& queue) {
  if (state_of(record) != JobState::pending || record.start_time == 0) return;
  for (const std::string& host : hosts_in(record.sched_nodes)) {
    const auto node = nodes.find(host);
    if (!node) continue;
    queue.plans.push_back({.node = *node,
                           .job = id_of(record),
                           .priority = record.priority,
                           .start_at = record.start_time});
  }
}

Job without_detail(const slurm_job_info_t& record) {
  Job job = {.id = id_of(record),
             .state = state_of(record),
             .reason = reason_of(record),
             .priority = record.priority,
             .evaluated_at = record.last_sched_eval};
  if (job.state != JobState::pending) return job;
  const std::string_view name = reason_name(record.state_reason);
  job.reason_name = parse_number<std::uint32_t>(name) ? "Unknown" : name;
  if (!text_of(record.state_desc).empty())
    job.reason_note = std::make_shared<const std::string>(record.state_desc);
  return job;
}

bool same_queue(const Queue& one, const Queue& other) {
  const auto job = [](const Job& it) {
    return std::tuple_cat(
        std::tie(it.id, it.state, it.reason, it.priority, it.evaluated_at, it.detail),
        std::tuple(it.reason_name, it.reason_note ? std::string_view(*it.reason_note) : ""));
  };
  const auto plan = [](const PlannedStart& it) {
    return std::tie(it.node, it.job, it.priority, it.start_at);
  };
  return std::ranges::equal(one.jobs, other.jobs, {}, job, job) &&
         std::ranges::equal(one.plans, other.plans, {}, plan, plan);
}

}  // namespace

JobId id_of(const slurm_job_info_t& record) {
  if (record.array_job_id == 0) return {.number = number_of(record)};
  const bool is_task = record.array_task_id != NO_VAL && queued_tasks_of(record).empty();
  return {.number = record.array_job_id, .task = is_task ? record.array_task_id : JobId::no_task};
}

std::string_view queued_tasks_of(const slurm_job_info_t& record) {
  const std::string_view tasks = text_of(record.array_task_str);
  return tasks.substr(0, tasks.find('%'));
}

const std::string& JobReader::user_name(std::uint32_t uid) {
  const auto [entry, is_new] = user_names_.try_emplace(uid);
  if (!is_new) return entry->second;
  passwd account{};
  passwd* found = nullptr;
  std::array<char, 16384> buffer{};
  getpwuid_r(uid, &account, buffer.data(), buffer.size(), &found);
  return entry->second = found != nullptr ? account.pw_name : std::to_string(uid);
}

JobDetail JobReader::detail_of(const slurm_job_info_t& record, Time now) {
  const JobState state = state_of(record);
  JobDetail detail{
      .request = request_of(record, now),
      .mark = parse_comment(text_of(record.admin_comment)).mark,
      .user = user_name(record.user_id),
      .name = std::string(text_of(record.name)),
      .submit_at = record.submit_time,
      .start_at = state == JobState::pending ? 0 : record.start_time,
      .end_at = state == JobState::ended ? record.end_time : 0,
      .restarts = record.restart_cnt,
      .throttle = count_of(record.array_max_tasks),
      .dependency = std::string(text_of(record.dependency)),
      .licenses = std::string(text_of(record.licenses)),
      .queued_tasks = numbers_in(queued_tasks_of(record), JobDetail::max_listed_tasks)};
  if (detail.queued_tasks.size() == JobDetail::max_listed_tasks) {
    detail.unlisted_tasks = static_cast<std::int32_t>(
        numbers_in(queued_tasks_of(record), max_array_size).size() - JobDetail::max_listed_tasks);
  }
  // The guard can only replace a pin with an empty list, which under a topology plugin no node
  // satisfies. So until the list is really cleared, the job counts as pinned still.
  if (text_of(record.req_nodes) == ",") detail.request.nodelist = split(detail.mark.pin);
  const bool waits = detail.request.held || reason_of(record) == Reason::dependency;
  if (!waits && record.eligible_time != 0) detail.eligible_at = record.eligible_time;
  // Slurm shows the moment of its cancellation as the start of a job that never ran.
  if (state == JobState::ended && record.tres_alloc_str == nullptr) detail.start_at = 0;
  return detail;
}

Job JobReader::job_of(const slurm_job_info_t& record, Time now) {
  Job job = without_detail(record);
  job.detail = std::make_shared<const JobDetail>(detail_of(record, now));
  return job;
}

std::shared_ptr<const Queue> JobReader::queue_of(const job_info_msg_t& reply, const NodeList& nodes,
                                                 bool counts_memory,
                                                 std::shared_ptr<const Queue> previous) {
  auto queue = std::make_shared<Queue>();
  std::vector<Job> jobs;
  jobs.reserve(reply.record_count);
  for (const slurm_job_info_t& record : std::span(reply.job_array, reply.record_count)) {
    Job job = without_detail(record);
    JobDetail detail = detail_of(record, reply.last_update);
    if (job.state == JobState::running) detail.shares = shares_of(record, nodes, counts_memory);
    const Job* const old = previous ? previous->find(job.id) : nullptr;
    job.detail = old != nullptr && *old->detail == detail
                     ? old->detail
                     : std::make_shared<const JobDetail>(std::move(detail));
    jobs.push_back(std::move(job));
    add_plans(record, nodes, *queue);
  }
  queue->jobs = JobList(std::move(jobs));
  if (previous && same_queue(*queue, *previous)) return previous;
  return queue;
}

}  // namespace sjp::slurm
