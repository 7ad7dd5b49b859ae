// One row of sacct as a job.
#pragma once

#include "io/traces/sacct/columns.hpp"
#include "io/traces/sacct/dates.hpp"
#include "io/traces/table/time_zone.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/study/trace.hpp"

namespace sjp::sacct {

/// How a file's stamps are to be read.
struct Calendar {
  DateOrder order = DateOrder::unknown;
  TimeZone zone;
  /// The last submission read, which tells the two halves of a doubled hour apart.
  Time last_submit_at = 0;
  /// A job's End less its Start was an hour off its Elapsed.
  bool shows_clock_change = false;
};

/// Reads values, and remembers the first that it could not and each repair that it made.
class JobRow {
 public:
  /// `repairs` is cleared, and then gathers the repairs.
  JobRow(const table::Layout& layout, const Positions& positions, const table::Fields& fields,
         Calendar& calendar, std::vector<std::string_view>& repairs);

  /// Trimmed; empty if the column is absent or holds a word for no value, such as `Unknown`.
  [[nodiscard]] std::string_view text(Field field) const {
    return texts_[static_cast<std::size_t>(field)];
  }
  /// The same, noting a name that a fixed width has cut short.
  [[nodiscard]] std::string_view name(Field field);

  /// Returns why the job cannot be replayed, or nothing if it ran.
  [[nodiscard]] std::string_view read_times(TraceJob& job);
  /// For a row that did not run. Returns whether the job was eligible, and so waited.
  [[nodiscard]] bool read_wait(TraceJob& job);
  /// Returns the text for `TraceJob::other_tres`.
  [[nodiscard]] std::string read_resources(TraceJob& job);
  /// Of a job or a step. A row is of use without it, so what cannot be read gives zero.
  [[nodiscard]] std::int32_t used_mb() const;

  [[nodiscard]] std::optional<Field> unreadable() const { return unreadable_; }
  void refuse(Field field);

 private:
  using enum Field;

  void note(std::string_view repair);
  [[nodiscard]] bool is_cut_short(std::string_view value) const;
  [[nodiscard]] bool is_in_state(std::string_view state) const;
  [[nodiscard]] bool was_given_nodes() const;
  /// Of two readings, the earlier unless that lies before `not_before`.
  std::optional<Time> stamp(Field field, Time not_before);
  /// Holds Start against End and Elapsed, which show a doubled hour and a missing time zone.
  Time settled_start(Time start_at, Seconds run_s);
  std::optional<Seconds> duration(Field field);
  std::optional<Seconds> raw_duration(Field field, Seconds unit_s);
  /// Zero if there is none.
  std::int32_t count(Field field, std::optional<std::int32_t> exact = {});
  TresText tres(Field field);
  void read_limit(TraceJob& job);
  void read_nodes(TraceJob& job, const TresText& asked, const TresText& held);
  void read_cpus(TraceJob& job, const TresText& asked, const TresText& held);
  void read_memory(TraceJob& job, const TresText& asked, const TresText& held);

  const table::Layout& layout_;
  const Positions& positions_;
  std::array<std::string_view, field_count> texts_;
  Calendar& calendar_;
  std::vector<std::string_view>& repairs_;
  std::optional<Field> unreadable_;
};

}  // namespace sjp::sacct
