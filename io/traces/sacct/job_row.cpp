#include "io/traces/sacct/job_row.hpp"

#include <algorithm>

#include "io/traces/table/row_notes.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp::sacct {
namespace {

constexpr Seconds max_duration_s = 100 * 366 * day_s;

bool is_no_value(std::string_view value) {
  constexpr std::array<std::string_view, 6> words = {"Unknown", "None", "N/A",
                                                     "NaN",     "NULL", "(null)"};
  return value.size() <= 7 && !value.empty() && (value[0] > '9' || value[0] == '(') &&
         std::ranges::any_of(words, [&](auto word) { return equal_ignoring_case(word, value); });
}

/// Without the marks that a spreadsheet puts between thousands.
std::string ungrouped(std::string_view value) {
  std::string digits(value);
  for (std::size_t end = digits.size(); end > 4; end -= 4) {
    if (std::string_view(",' ").find(digits[end - 4]) == npos) break;
    digits.erase(end - 4, 1);
  }
  return digits;
}

struct RequestedMemory {
  std::int64_t mb = 0;
  /// `c` for each CPU, `n` for each node, or neither for the whole job.
  char per = 0;
};

/// Some versions of sacct print the flag that marks memory as per CPU as part of the number.
std::optional<RequestedMemory> parse_requested_memory(std::string_view value) {
  RequestedMemory memory;
  if (value.ends_with('?')) value.remove_suffix(1);
  if (value.find_last_of("cnCN") == value.size() - 1 && !value.empty()) {
    memory.per = value.back() == 'c' || value.back() == 'C' ? 'c' : 'n';
    value.remove_suffix(1);
  }
  constexpr std::uint64_t wide_flag = std::uint64_t{1} << 63U;
  const auto whole = parse_number<std::uint64_t>(value.substr(0, value.find('M')));
  if (whole && *whole >= wide_flag && *whole - wide_flag <= max_mem_mb) {
    return RequestedMemory{static_cast<std::int64_t>(*whole - wide_flag), 'c'};
  }
  const auto mb = parse_size_mb(value);
  if (!mb) return std::nullopt;
  constexpr std::int64_t narrow_flag = std::int64_t{1} << 31U;
  if (*mb >= narrow_flag && memory.per != 0) return RequestedMemory{*mb - narrow_flag, 'c'};
  memory.mb = *mb;
  return memory;
}

}  // namespace

JobRow::JobRow(const table::Layout& layout, const Positions& positions, const table::Fields& fields,
               Calendar& calendar, std::vector<std::string_view>& repairs)
    : layout_(layout),
      positions_(positions),

      calendar_(calendar),
      repairs_(repairs) {
  repairs_.clear();
  for (std::size_t index = 0; index < field_count; ++index) {
    const auto field = static_cast<Field>(index);
    const auto position = positions.of(field);
    if (!position) continue;
    const std::string_view value = trim(fields[*position]);
    // A user or an account may well be called "unknown".
    if ((field >= user && field <= qos) || !is_no_value(value)) texts_[index] = value;
  }
}

bool JobRow::is_cut_short(std::string_view value) const {
  return value.ends_with('+') && layout_.delimiter.empty();
}

std::string_view JobRow::name(Field field) {
  constexpr std::string_view repair = "a name is cut short by its column's width: use sacct -P";
  const std::string_view value = text(field);
  if (is_cut_short(value)) note(repair);
  return value;
}

void JobRow::note(std::string_view repair) {
  if (std::ranges::count(repairs_, repair) == 0) repairs_.push_back(repair);
}

void JobRow::refuse(Field field) {
  if (!unreadable_) unreadable_ = field;
}

bool JobRow::is_in_state(std::string_view wanted) const {
  return equal_ignoring_case(text(state).substr(0, wanted.size()), wanted);
}

std::optional<Time> JobRow::stamp(Field field, Time not_before) {
  const std::string_view value = text(field);
  if (value.empty() || value == "0") return std::nullopt;
  std::optional<Time> at = parse_stamp(value);
  // A date without its time of day would pile a day's jobs onto midnight.
  if (at && value.size() <= 10 && value.find_first_of("-/.") != npos) refuse(field);
  if (!at) at = parse_local_stamp(value, calendar_.order);
  if (!at || *at < 0) refuse(field);
  if (!at) return at;
  const auto [early, late] = calendar_.zone.read(value, *at);
  return early >= not_before ? early : late;
}

Time JobRow::settled_start(Time start_at, Seconds run_s) {
  // A row is of use without its End.
  const std::optional<Field> before = unreadable_;
  const std::optional<Time> end_at = stamp(end, start_at + run_s);
  unreadable_ = before;
  if (!end_at || std::abs(*end_at - start_at - run_s) != hour_s) return start_at;
  start_at = stamp(start, *end_at - run_s).value_or(start_at);
  if (*end_at - start_at != run_s) calendar_.shows_clock_change = true;
  return start_at;
}

std::optional<Seconds> JobRow::duration(Field field) {
  const std::string_view value = text(field);
  if (value.empty()) return std::nullopt;
  std::optional<Seconds> length_s = parse_slurm_duration(value);
  if (!length_s && is_cut_short(value)) {
    // Ten days and more lose their seconds, which a limit never has.
    length_s = parse_slurm_duration(value.substr(0, value.find_last_not_of(":+") + 1));
    if (field == elapsed) repairs_.emplace_back("Elapsed lost its seconds to its column's width");
  }
  if (!length_s && value.ends_with('M')) length_s = parse_time_of_day(value);
  // To Slurm a bare number is minutes, but a run time that someone converted is in seconds.
  const bool bare = field == elapsed && value != "0" && value.find_first_of(":-") == npos;
  if (!length_s || bare || *length_s > max_duration_s) refuse(field);
  return length_s;
}

std::optional<Seconds> JobRow::raw_duration(Field field, Seconds unit_s) {
  if (text(field).empty()) return std::nullopt;
  return count(field) * unit_s;
}

std::int32_t JobRow::count(Field field, std::optional<std::int32_t> exact) {
  std::string_view value = text(field);
  if (value.empty()) return 0;
  // A range of nodes, as in `2-4`.
  if (field == nnodes || field == req_nodes) value = value.substr(0, value.find('-'));
  auto number = parse_count(value);
  if (!number) number = parse_count(ungrouped(value));
  if (!number) refuse(field);
  // `1.5K` is rounded.
  return number && value.back() > '9' && exact ? *exact : number.value_or(0);
}

TresText JobRow::tres(Field field) {
  std::string_view value = text(field);
  if (is_cut_short(value)) {
    value = value.substr(0, value.rfind(',') + 1);
    if (field == req_tres) {
      repairs_.emplace_back("ReqTRES is cut short, so memory or GPUs may be lost: use sacct -P");
    }
  }
  const std::optional<TresText> amounts = parse_tres(value);
  if (!amounts) refuse(field);
  return amounts.value_or(TresText{});
}

bool JobRow::was_given_nodes() const {
  if (equal_ignoring_case(text(node_list).substr(0, 5), "None ")) return false;
  if (text(start).empty() && positions_.has(start)) return false;
  if (!text(node_list).empty() || !text(alloc_tres).empty()) return true;
  if (text(start).empty() && text(state).empty()) return false;
  // Before 21.08, a job cancelled while it waited got its end as its start.
  return !is_in_state("CA") && !is_in_state("DEADLINE") && !is_in_state("REVOKED");
}

void JobRow::read_limit(TraceJob& job) {
  const Field field = positions_.has(timelimit) ? timelimit : timelimit_raw;
  if (!positions_.has(field)) return;
  const std::string_view value = text(field);
  const auto begins = [&](std::string_view word) {
    return equal_ignoring_case(value.substr(0, word.size()), word);
  };
  if (begins("Partition"))
    return repairs_.push_back("Partition_Limit, so the partition's limit applies");
  if (begins("UNLIMITED") || begins("INFINITE")) {
    job.limit_s = unlimited;
  } else if (!begins("INVALID")) {
    job.limit_s =
        (field == timelimit ? duration(field) : raw_duration(field, minute_s)).value_or(0);
  }
  if (job.limit_s == 0) repairs_.emplace_back("no time limit, so the partition's applies");
}

std::string_view JobRow::read_times(TraceJob& job) {
  if (is_in_state("PENDING") || is_in_state("PD")) return harmless::pending;
  const std::optional<Time> submit_at = stamp(submit, calendar_.last_submit_at - (hour_s / 2));
  if (!submit_at) refuse(submit);
  calendar_.last_submit_at = submit_at.value_or(0);
  std::optional<Time> start_at = stamp(start, calendar_.last_submit_at);
  std::optional<Seconds> run_s = raw_duration(elapsed_raw, 1);
  if (!run_s) run_s = duration(elapsed);
  if (!run_s && start_at) {
    const std::optional<Time> end_at = stamp(end, *start_at);
    if (!end_at) return "it has not ended, and has no Elapsed";
    run_s = *end_at - *start_at;
    if (*run_s < 0) refuse(end);
  } else if (start_at) {
    start_at = settled_start(*start_at, *run_s);
  }
  if (run_s.value_or(0) == 0 && !was_given_nodes()) {
    return positions_.has(start) || positions_.has(state)
               ? harmless::never_started
               : "no run time, and no State or Start to show that it started";
  }
  if (!run_s)
    refuse(positions_.has(elapsed) ? elapsed : positions_.has(elapsed_raw) ? elapsed_raw : start);
  job.is_running = is_in_state("RUNNING") || is_in_state("SUSPENDED");
  if (job.is_running) repairs_.emplace_back("still running, so its run time is that so far");
  job.was_preempted = is_in_state("PR");
  job.run_s = run_s.value_or(0);
  job.submit_at = submit_at.value_or(0);
  job.recorded_start_at = std::max(start_at.value_or(never), job.submit_at);
  if (start_at.value_or(never) < job.submit_at) {
    repairs_.emplace_back("Start lies before Submit, as when clocks go back, so it did not wait");
  }
  job.eligible_at =
      std::clamp(stamp(eligible, job.submit_at).value_or(0), job.submit_at, job.recorded_start_at);
  read_limit(job);
  return {};
}

bool JobRow::read_wait(TraceJob& job) {
  job.is_pending = is_in_state("PENDING") || is_in_state("PD");
  const std::optional<Time> submit_at = stamp(submit, calendar_.last_submit_at - (hour_s / 2));
  if (!submit_at || is_in_state("REVOKED") || is_in_state("RV")) return false;
  const std::optional<Time> eligible_at =
      positions_.has(eligible) ? stamp(eligible, *submit_at) : submit_at;
  if (!eligible_at) return false;
  job.submit_at = *submit_at;
  job.eligible_at = std::max(*eligible_at, *submit_at);
  read_limit(job);
  if (job.is_pending) return true;
  job.left_at = stamp(positions_.has(end) ? end : start, job.eligible_at).value_or(0);
  return job.left_at >= job.eligible_at;
}

void JobRow::read_nodes(TraceJob& job, const TresText& asked, const TresText& held) {
  job.nodes = count(nnodes, held.nodes ? held.nodes : asked.nodes);
  if (job.nodes == 0) job.nodes = count(alloc_nodes, held.nodes);
  if (job.nodes == 0) job.nodes = held.nodes.value_or(0);
  if (job.nodes > 0) return;
  const auto hosts = try_expand_hostlist(text(node_list), std::size_t{1} << 16U);
  job.nodes = hosts ? static_cast<std::int32_t>(hosts->size()) : 0;
  if (job.nodes > 0) return;
  job.may_have_more_nodes = true;
  job.nodes = asked.nodes ? *asked.nodes : count(req_nodes);
  if (job.nodes == 0) note("no count of nodes, so one is assumed if that will do");
  job.nodes = std::max(job.nodes, 1);
}

void JobRow::read_cpus(TraceJob& job, const TresText& asked, const TresText& held) {
  std::int32_t held_cpus = count(positions_.has(alloc_cpus) ? alloc_cpus : ncpus, held.cpus);
  if (held_cpus == 0) held_cpus = held.cpus.value_or(0);
  std::int32_t cpus = count(req_cpus, asked.cpus);
  if (cpus == 0) cpus = asked.cpus.value_or(held_cpus);
  // sacct shows neither --exclusive nor the rounding to cores, but for what they led to.
  if (held_cpus != 0 && held_cpus != cpus) {
    note(harmless::held);
    job.requested_cpus = std::max(cpus, job.nodes);
  }
  job.asked.cpus = std::max(held_cpus != 0 ? held_cpus : cpus, job.nodes);
  job.exclusive = !positions_.states_cpus();
  if (cpus == 0 && !job.exclusive) refuse(positions_.has(req_cpus) ? req_cpus : req_tres);
}

void JobRow::read_memory(TraceJob& job, const TresText& asked, const TresText& held) {
  const auto memory =
      text(req_mem).empty() ? RequestedMemory{} : parse_requested_memory(text(req_mem));
  // Some old versions put the memory of one CPU or node into AllocTRES.
  const bool is_of_one = memory && memory->per != 0 && memory->mb == held.mem_mb;
  if (held.mem_mb > 0 && !is_of_one) {
    if (asked.mem_mb && asked.mem_mb != held.mem_mb) {
      note(harmless::held);
      job.requested_mb = *asked.mem_mb;
    }
    job.asked.mem_mb = *held.mem_mb;
    return;
  }
  // ReqTRES reckons with the least number of nodes, and the job may have got more.
  const bool grew = memory && memory->per == 'n' && asked.nodes.value_or(job.nodes) != job.nodes;
  if (asked.mem_mb.value_or(0) > 0 && !grew) {
    job.asked.mem_mb = *asked.mem_mb;
    job.holds_no_memory = held.cpus && held.mem_mb.value_or(0) == 0;
    return;
  }
  if (!memory) return refuse(req_mem);
  const std::int64_t times = memory->per == 'c'   ? job.asked.cpus
                             : memory->per == 'n' ? job.nodes
                                                  : 1;
  if (memory->mb > max_mem_mb / times) return refuse(req_mem);
  job.asked.mem_mb = memory->mb * times;
  job.all_memory = job.asked.mem_mb == 0 && memory->per == 'n';
}

std::int32_t JobRow::used_mb() const {
  const std::string_view value = text(max_rss);
  if (value.empty()) return 0;
  // Without a unit it is in bytes.
  const auto bytes = parse_number<std::int64_t>(value);
  const std::int64_t mb =
      bytes ? (*bytes >> 20U) + (*bytes % (1 << 20) > 0 ? 1 : 0) : parse_size_mb(value).value_or(0);
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(mb, 0, no_cap));
}

std::string JobRow::read_resources(TraceJob& job) {
  TresText asked = tres(req_tres);
  const TresText held = tres(alloc_tres);
  read_nodes(job, asked, held);
  read_cpus(job, asked, held);
  read_memory(job, asked, held);
  // A job that took GPUs of any type is not bound to the type that it got.
  if (text(req_tres).empty())
    std::tie(asked.gres, asked.licenses) = std::tie(held.gres, held.licenses);
  for (NamedCount& gres : asked.gres) {
    const auto found = std::ranges::find(held.gres, gres.name, &NamedCount::name);
    if (found != held.gres.end()) gres.count = found->count;
  }
  job.asked.gpus = std::max(asked.gpus.value_or(0), held.gpus.value_or(0));
  if (job.asked.gpus == 0 && asked.gres.empty() && !text(req_gres).empty()) {
    const std::optional<TresText> each = parse_tres(text(req_gres), TresList::gres);
    if (each && each->gpus.value_or(0) <= max_count / job.nodes) {
      job.asked.gpus = each->gpus.value_or(0) * job.nodes;
      for (const auto& [gres, amount] : each->gres)
        asked.gres.push_back({gres, amount * job.nodes});
    } else {
      refuse(req_gres);
    }
  }
  Names others;
  for (const auto& [gres, amount] : asked.gres)
    others.push_back("gres/" + gres + "=" + std::to_string(amount));
  for (const auto& [license, amount] : asked.licenses)
    others.push_back("license/" + license + "=" + std::to_string(amount));
  return join(others);
}

}  // namespace sjp::sacct
