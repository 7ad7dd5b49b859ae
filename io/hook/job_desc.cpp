#include "io/hook/job_desc.hpp"

#include <algorithm>

#include "model/slurm/hostlist.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// Slurm's "not stated" in fields of 16 and 32 bits. One more is its "infinite".
constexpr double unset16 = 0xfffe;
constexpr double unset32 = 0xfffffffe;

/// `shared`, for `--exclusive` and `--oversubscribe`. Higher values share with some jobs only.
constexpr double shares_nothing = 0;
constexpr double shares_freely = 1;

bool stated(double value, double unset) { return value >= 0 && value < unset; }

std::int32_t count_of(double value, double unset) {
  return stated(value, unset) ? static_cast<std::int32_t>(std::min<double>(value, no_cap)) : 0;
}

std::optional<Memory> memory_of(const JobDesc& desc) {
  const bool per_cpu = desc.min_mem_per_cpu >= 0;
  const double mem_mb = per_cpu ? desc.min_mem_per_cpu : desc.min_mem_per_node;
  if (!(mem_mb >= 0)) return std::nullopt;
  return Memory{.mb = static_cast<std::int64_t>(std::min<double>(mem_mb, max_job_mb)),
                .per_cpu = per_cpu};
}

std::optional<Seconds> time_limit_of(const JobDesc& desc) {
  if (desc.time_limit == JobDesc::infinite) return unlimited;
  if (!stated(desc.time_limit, unset32)) return std::nullopt;
  return static_cast<Seconds>(desc.time_limit) * minute_s;
}

bool narrows(double value) { return value > 0 && stated(value, unset16); }

bool has_layout(const JobDesc& desc) {
  return std::ranges::any_of(
      std::array{desc.sockets_per_node, desc.cores_per_socket, desc.threads_per_core,
                 desc.ntasks_per_core, desc.ntasks_per_socket},
      narrows);
}

bool shapes_node(const JobDesc& desc) {
  // Lua is not shown `--overcommit`, but then the tasks outnumber the CPUs asked for.
  const bool overcommits = stated(desc.num_tasks, unset32) && stated(desc.min_cpus, unset32) &&
                           desc.min_cpus < desc.num_tasks;
  // With `--time-min`, where a job goes decides how long it may run (rule `never-rejected`).
  const bool time_varies = count_of(desc.time_min, unset32) > 0;
  constexpr std::uint64_t spread_job = 1U << 8U;
  const bool spreads = stated(desc.bitflags, 0x1p63) &&
                       (static_cast<std::uint64_t>(desc.bitflags) & spread_job) != 0;
  const bool has_terms = !std::ranges::all_of(
      std::array{desc.extra, desc.batch_features, desc.network, desc.mcs_label},
      &std::string_view::empty);
  return overcommits || time_varies || spreads || has_terms ||
         count_of(desc.req_switch, unset32) > 0 ||
         (stated(desc.shared, unset16) && desc.shared > shares_freely) ||
         count_of(desc.pn_min_tmp_disk, unset32) > 0 ||
         std::ranges::any_of(
             std::initializer_list{desc.core_spec, desc.thread_spec, desc.boards_per_node,
                                   desc.sockets_per_board, desc.ntasks_per_board,
                                   desc.ntasks_per_tres, desc.segment_size, desc.contiguous,
                                   desc.reboot, desc.immediate},
             narrows);
}

}  // namespace

std::int32_t job_count_of(const JobDesc& desc) {
  std::int64_t count = 0;
  for (const std::string_view range : split(desc.array_inx.substr(0, desc.array_inx.find('%')))) {
    const std::string_view ends = range.substr(0, range.find(':'));
    const auto number = [](std::string_view text) -> std::int64_t {
      return parse_number<std::uint32_t>(text).value_or(0);
    };
    const std::int64_t step =
        ends == range ? 1 : std::max<std::int64_t>(number(range.substr(ends.size() + 1)), 1);
    const std::int64_t span =
        number(ends.substr(ends.find('-') + 1)) - number(ends.substr(0, ends.find('-')));
    count += 1 + (std::max<std::int64_t>(span, 0) / step);
  }
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(count, 1, max_count));
}

std::optional<Request> request_of(const JobDesc& desc, std::size_t max_nodes) {
  auto nodelist = try_expand_hostlist(desc.req_nodes, max_nodes);
  auto exclude = try_expand_hostlist(desc.exc_nodes, max_nodes);
  if (!nodelist || !exclude) return std::nullopt;
  Request request{
      .uid = stated(desc.user_id, unset32) ? static_cast<std::uint32_t>(desc.user_id) : 0,
      .account = std::string(desc.account.empty() ? desc.default_account : desc.account),
      .qos = std::string(desc.qos),
      .nodelist = std::move(*nodelist),
      .exclude = std::move(*exclude),
      .tasks = count_of(desc.num_tasks, unset32),
      .cpus_per_task = count_of(desc.cpus_per_task, unset16),
      .tasks_per_node = count_of(desc.ntasks_per_node, unset16),
      .min_cpus =
          std::max({1, count_of(desc.min_cpus, unset32), count_of(desc.pn_min_cpus, unset16)}),
      .min_nodes = count_of(desc.min_nodes, unset32),
      .max_nodes = count_of(desc.max_nodes, unset32),
      .memory = memory_of(desc),
      .time_limit_s = time_limit_of(desc),
      .constraint = std::string(desc.features),
      .prefer = std::string(desc.prefer),
      .reservation = std::string(desc.reservation),
      .has_layout = has_layout(desc),
      .shapes_node = shapes_node(desc),
      .rule_follows = desc.routed < 0,
      .batch = !desc.script.empty(),
      .exclusive = desc.shared == shares_nothing,
      .held = desc.priority == 0,
      .conditional =
          !desc.dependency.empty() || !desc.licenses.empty() || !desc.burst_buffer.empty(),
      .array = !desc.array_inx.empty(),
      .heterogeneous = stated(desc.het_job_offset, unset32),
      .cron = desc.cron_job > 0,
      .begin_at = stated(desc.begin_time, static_cast<double>(never))
                      ? static_cast<Time>(desc.begin_time)
                      : 0,
      .admin_comment = std::string(desc.admin_comment)};
  (desc.routed > 0 ? request.routed_to : request.partitions) = split(desc.partition);
  set_gres(request, {.per_job = desc.tres_per_job,
                     .per_node = desc.tres_per_node,
                     .per_socket = desc.tres_per_socket,
                     .per_task = desc.tres_per_task,
                     .cpus_per_tres = desc.cpus_per_tres,
                     .mem_per_tres = desc.mem_per_tres});
  if (desc.part_list) request.group_partitions = split(*desc.part_list);
  return request;
}

}  // namespace sjp
