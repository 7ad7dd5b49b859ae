#include "io/traces/sacct.hpp"

#include <algorithm>

#include "io/traces/sacct/job_ids.hpp"
#include "io/traces/sacct/job_row.hpp"
#include "io/traces/sacct/other_formats.hpp"
#include "io/traces/table/row_notes.hpp"
#include "io/traces/table/row_reader.hpp"
#include "io/traces/trace_builder.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

using namespace sacct;

std::string sacct_command() {
  return "sacct --allusers --allocations --parsable2 --starttime DATE --format " +
         std::string(full_format) + " (with TZ=UTC set)";
}

/// A tool has written every number with a point, so `12.0` is job 12 if it has a limit, which no
/// step has.
bool has_decimal_counts(const JobRow& values) {
  const bool has_limit =
      !values.text(Field::timelimit).empty() || !values.text(Field::timelimit_raw).empty();
  return has_limit && (values.text(Field::nnodes).ends_with(".0") ||
                       values.text(Field::req_cpus).ends_with(".0"));
}

class SacctReader {
 public:
  SacctReader(TextInput input, const SacctOptions& options)
      : options_(options),
        rows_(std::move(input), describe_column, options.format),
        builder_(rows_.name()),
        calendar_{.zone = TimeZone(options.time_zone)} {
    if (options.date_order == "dmy") calendar_.order = DateOrder::day_first;
    if (options.date_order == "ymd") calendar_.order = DateOrder::year_first;
    if (options.date_order == "mdy") calendar_.order = DateOrder::month_first;
  }

  Trace read() {
    if (rows_.is_blank()) throw Error(rows_.name() + " is empty");
    if (!rows_.has_layout()) {
      throw Error(rows_.name() + " has no header that names sacct's columns: name them with " +
                  "--sacct-format, or run " + sacct_command());
    }
    while (const table::Row* const row = rows_.next()) {
      if (row->new_layout) adopt_layout();
      if (row->fault.empty()) {
        read_row(*row);
      } else {
        builder_.skip_faulty(row->fault, row->line);
      }
    }
    const Trace& so_far = builder_.trace();
    if (so_far.rows == 0) adopt_layout();
    if (so_far.skipped.contains(std::string(harmless::step)) &&
        so_far.skipped.at(std::string(harmless::step)).count == so_far.rows) {
      throw Error(rows_.name() + " holds only steps, and no job: run " + sacct_command());
    }
    if (positions_.has(Field::req_tres) && !states_needs_)
      warn("has no value under ReqTRES, so jobs get the default memory and no GPUs");
    if (calendar_.shows_clock_change) {
      warn(
          "has jobs whose End less Start is an hour off their Elapsed. If the clocks changed, "
          "waits "
          "across that are an hour off too: give --timezone, or run sacct with TZ=UTC");
    }
    Trace trace = builder_.finish();
    apply_throttles(trace);
    return trace;
  }

 private:
  void warn(const std::string& text) {
    Names& warnings = builder_.trace().warnings;
    const std::string line = "the trace " + text;
    if (!contains(warnings, line)) warnings.push_back(line);
  }

  void adopt_layout() {
    positions_ = Positions(rows_.layout());
    const Names missing = positions_.missing(options_.needs_limits);
    if (!missing.empty()) {
      const bool only_limits = positions_.missing(false).empty();
      throw Error(rows_.name() + " is missing the column" + (missing.size() > 1 ? "s " : " ") +
                  join(missing, ", ") + ": " +
                  (only_limits ? "pass --time-limits exact, or " : "") + "run " + sacct_command());
    }
    if (!positions_.missing(true).empty()) builder_.trace().has_limits = false;
    if (!positions_.has(Field::eligible)) builder_.trace().has_eligible = false;
    for (const std::string& text : positions_.warnings()) warn(text);
  }

  void settle_year(const table::Row& row, const std::string& first) {
    YearDoubt doubt;
    const auto refutes = [&doubt](std::string_view text) { return doubt.see(text); };
    if (!std::ranges::any_of(row.fields, refutes)) rows_.look_ahead(refutes);
    is_year_last_ = !doubt.stands();
    if (is_year_last_) return;
    throw Error(rows_.name() + ":" + std::to_string(row.line) + ": " + quoted_text(first) +
                " may have the year first or last: pass --date-order ymd, dmy or mdy");
  }

  /// One date that can be read only one way settles it for the file.
  void settle_date_order(const table::Row& row) {
    const std::string first(trim(row.fields[*positions_.of(Field::submit)]));
    if (!is_year_last_ && YearDoubt::arises(first)) settle_year(row, first);
    if (!needs_date_order(first)) return;
    const auto shows_order = [this](std::string_view text) {
      return (calendar_.order = date_order_shown_by(text)) != DateOrder::unknown;
    };
    if (!std::ranges::any_of(row.fields, shows_order)) rows_.look_ahead(shows_order);
    if (calendar_.order != DateOrder::unknown) return;
    throw Error(rows_.name() + ":" + std::to_string(row.line) + ": " + quoted_text(first) +
                " may have the day or the month first: pass --date-order dmy or mdy");
  }

  void read_row(const table::Row& row) {
    if (calendar_.order == DateOrder::unknown) settle_date_order(row);
    JobRow values(rows_.layout(), positions_, row.fields, calendar_, repairs_);
    const Field id_field = positions_.has(Field::job_id) ? Field::job_id : Field::job_id_raw;
    const std::string_view spelling = values.text(id_field);
    const std::optional<RowId> id = read_id(values, spelling);
    if (!id) return skip_unreadable(values, id_field, row.line);
    if (id->kind == RowId::Kind::step) return read_step(values, spelling, row.line);
    if (id->throttle > 0) throttles_[id->id.number] = id->throttle;

    TraceJob job{.id = id->id, .used_mb = values.used_mb()};
    const std::string_view idle = values.read_times(job);
    if (!idle.empty() && !values.unreadable()) {
      if (idle == harmless::pending || idle == harmless::never_started)
        read_unstarted(values, *id, row);
      return builder_.skip(idle, row.line);
    }
    job.other_tres = builder_.label(values.read_resources(job));
    if (const auto field = values.unreadable()) return skip_unreadable(values, *field, row.line);
    if (is_cut_off(row)) return builder_.skip_faulty("the file ends within it", row.line);
    const auto tasks = tasks_of(*id, values);
    if (!tasks) return skip_unreadable(values, id_field, row.line);

    read_names(values, job);
    job.node_list = builder_.label(values.text(Field::node_list));
    job.was_backfilled = values.text(Field::flags).find("SchedBackfill") != npos;
    note_file_traits(values, job);
    if (id->kind == RowId::Kind::range && !values.text(Field::node_list).empty())
      job.spelling = builder_.label(spelling);
    if (id->kind == RowId::Kind::component) {
      job.spelling = builder_.label(spelling);
      job.het_job = id->het_job;
    }
    if (!row.repair.empty()) repairs_.push_back(row.repair);
    for (const std::string_view repair : repairs_) builder_.adjust(repair, row.line);
    builder_.cut_to_limit(job, row.line);
    add(job, *tasks, row.line);
  }

  /// It stood in the queue, so it counts as waiting and may have held others up.
  void read_unstarted(JobRow& values, const RowId& id, const table::Row& row) {
    TraceJob job{.id = id.id};
    const bool has_waited = values.read_wait(job);
    if (!has_waited && !values.unreadable()) return;
    job.other_tres = builder_.label(values.read_resources(job));
    const bool is_range = id.kind == RowId::Kind::range;
    const auto tasks =
        is_range ? expand_tasks(id.tasks, tasks_left_) : std::optional(std::vector{job.id.task});
    if (values.unreadable() || is_cut_off(row) || !tasks) {
      return builder_.adjust("a job that never started cannot be read, so its wait is left out",
                             row.line);
    }
    if (is_range) tasks_left_ -= tasks->size();
    read_names(values, job);
    job.het_job = id.het_job;
    if (id.kind == RowId::Kind::component)
      job.spelling = builder_.label(values.text(Field::job_id));
    for (const std::uint32_t task : *tasks) {
      job.id.task = task;
      builder_.add_unstarted(job);
    }
  }

  /// Only a step has a MaxRSS, and its row follows its job's.
  void read_step(const JobRow& values, std::string_view spelling, std::int64_t line) {
    builder_.skip(harmless::step, line);
    TraceJob* const job = builder_.last_job();
    const std::int32_t used_mb = values.used_mb();
    if (job == nullptr || used_mb <= job->used_mb) return;
    const auto of_job = parse_row_id(spelling.substr(0, spelling.find('.')));
    if (of_job && of_job->id == job->id) job->used_mb = used_mb;
  }

  /// At its default width of 12, sacct cuts the ids of tasks and steps short.
  std::optional<RowId> read_id(const JobRow& values, std::string_view spelling) const {
    if (spelling.ends_with(".0") && has_decimal_counts(values)) spelling.remove_suffix(2);
    if (!rows_.layout().fixed_width || !spelling.ends_with('+')) return parse_row_id(spelling);
    if (const auto raw = parse_row_id(values.text(Field::job_id_raw))) return raw;
    const bool is_clear = spelling.find_first_of(".[") != std::string_view::npos;
    return is_clear ? parse_row_id(spelling) : std::nullopt;
  }

  /// Where lists of TRES count nodes, which come last, an unended line without them has lost its
  /// end.
  [[nodiscard]] bool is_cut_off(const table::Row& row) const {
    if (!rows_.is_unfinished() || rows_.layout().columns.back().shape != table::Shape::tres) {
      return false;
    }
    const std::string last = lower_case(row.fields.back());
    return lists_nodes_ && last.find("node=") == std::string::npos;
  }

  /// Empty for a row that is one job.
  std::optional<std::vector<std::uint32_t>> tasks_of(const RowId& id, const JobRow& values) {
    if (id.kind != RowId::Kind::range) return std::vector<std::uint32_t>();
    auto tasks = expand_tasks(id.tasks, tasks_left_);
    if (!tasks) return std::nullopt;
    tasks_left_ -= tasks->size();
    // A row that names its nodes stands for one allocation, however many tasks its id lists.
    const bool one_allocation = !values.text(Field::node_list).empty();
    if (one_allocation) tasks->erase(tasks->begin(), tasks->end() - 1);
    repairs_.emplace_back(one_allocation
                              ? "an array range with one list of nodes, replayed as one job"
                              : "an array range, replayed as a job for each task");
    return tasks;
  }

  void add(TraceJob job, const std::vector<std::uint32_t>& tasks, std::int64_t line) {
    if (!tasks.empty()) job.id.task = tasks.front();
    builder_.add(job, line);
    for (std::size_t index = 1; index < tasks.size(); ++index) {
      job.id.task = tasks[index];
      builder_.add_sibling(job);
    }
  }

  void read_names(JobRow& values, TraceJob& job) {
    job.user = builder_.label(values.name(positions_.has(Field::user) ? Field::user : Field::uid));
    job.account = builder_.label(lower_case(values.name(Field::account)));
    job.partition = builder_.label(values.name(Field::partition));
    job.qos = builder_.label(lower_case(values.name(Field::qos)));
    job.constraint = builder_.label(values.name(Field::constraints));
    job.reservation = builder_.label(values.name(Field::reservation));
    const std::string_view reason = values.text(Field::reason);
    // Two say nothing that the record does not, and two are of the time before it was eligible.
    const bool was_before =
        positions_.has(Field::eligible) && (reason == "Dependency" || reason == "BeginTime");
    if (reason != "Priority" && reason != "Resources" && !was_before)
      job.reason = builder_.label(reason);
  }

  void note_file_traits(const JobRow& values, const TraceJob& job) {
    states_needs_ = states_needs_ || job.asked.mem_mb > 0 || !values.text(Field::req_tres).empty();
    if (!lists_nodes_)
      lists_nodes_ = values.text(Field::req_tres).find("node=") != std::string::npos;
    const std::string_view cluster = values.text(Field::cluster);
    if (cluster_.empty()) cluster_ = cluster;
    if (!cluster.empty() && cluster != cluster_) {
      warn("holds the jobs of several clusters, and all are replayed on one: use sacct --clusters");
    }
  }

  void skip_unreadable(const JobRow& values, Field field, std::int64_t line) {
    const std::string_view value = values.text(field);
    builder_.skip_faulty(
        std::string(name_of(field)) + (value.empty() ? " has no value" : " cannot be read"), line,
        value);
  }

  /// Only the row of an array's waiting tasks shows its throttle.
  void apply_throttles(Trace& trace) const {
    if (throttles_.empty()) return;
    for (auto* jobs : {&trace.jobs, &trace.unstarted}) {
      for (TraceJob& job : *jobs) {
        const auto found = throttles_.find(job.id.number);
        if (found != throttles_.end() && job.id.task != JobId::no_task)
          job.throttle = found->second;
      }
    }
  }

  const SacctOptions& options_;
  table::RowReader rows_;
  TraceBuilder builder_;
  Positions positions_;
  Calendar calendar_;
  bool is_year_last_ = false;
  std::vector<std::string_view> repairs_;
  std::unordered_map<std::uint32_t, std::int32_t> throttles_;
  /// Bounds what a few short rows can unfold into.
  std::size_t tasks_left_ = max_array_tasks;
  std::string cluster_;
  bool lists_nodes_ = false;
  bool states_needs_ = false;
};

}  // namespace

Trace read_sacct(TextInput input, SacctOptions options) {
  if (std::optional<ByteSource> rows = restate_as_sacct(input)) {
    options.format = restated_format;
    return SacctReader(TextInput(input.name(), std::move(*rows)), options).read();
  }
  return SacctReader(std::move(input), options).read();
}

Trace read_sacct(const std::string& path, const SacctOptions& options) {
  return read_sacct(TextInput::open(path), options);
}

Trace parse_sacct(std::string_view text, const SacctOptions& options) {
  return read_sacct(TextInput::of_bytes("sacct", text), options);
}

}  // namespace sjp
