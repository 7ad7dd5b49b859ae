// One row of sacct as a job.
#pragma once

#include "io/traces/sacct/columns.hpp"
#include "io/traces/sacct/dates.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/study/trace.hpp"

namespace sjp::sacct {

/// Reads values, and remembers the first that it could not and each repair that it made.
class JobRow {
 public:
  /// `repairs` is cleared, and then gathers the repairs.
  JobRow(const table::Layout& layout, const Positions& positions, const table::Fields& fields,
         DateOrder date_order, std::vector<std::string_view>& repairs);

  /// Trimmed; empty if the column is absent or holds a word for no value, such as `Unknown`.
  [[nodiscard]] std::string_view text(Field field) const {
    return texts_[static_cast<std::size_t>(field)];
  }
  /// The same, noting a name that a fixed width has cut short.
  [[nodiscard]] std::string_view name(Field field);

  /// Returns why the job cannot be replayed, or nothing if it ran.
  [[nodiscard]] std::string_view read_times(TraceJob& job);
  /// Returns the text for `TraceJob::other_tres`.
  [[nodiscard]] std::string read_resources(TraceJob& job);

  [[nodiscard]] std::optional<Field> unreadable() const { return unreadable_; }
  void refuse(Field field);

 private:
  [[nodiscard]] bool is_cut_short(std::string_view value) const;
  [[nodiscard]] bool is_in_state(std::string_view state) const;
  [[nodiscard]] bool was_given_nodes() const;
  std::optional<Time> stamp(Field field);
  std::optional<Seconds> duration(Field field);
  std::optional<Seconds> raw_duration(Field field, Seconds unit_s);
  /// Zero if there is none.
  std::int32_t count(Field field, std::optional<std::int32_t> exact = {});
  TresText tres(Field field);
  void read_limit(TraceJob& job);
  std::int32_t read_nodes(const TresText& asked, const TresText& held);
  void read_memory(TraceJob& job, const TresText& asked, const TresText& held);

  const table::Layout& layout_;
  const Positions& positions_;
  std::array<std::string_view, field_count> texts_;
  DateOrder date_order_;
  std::vector<std::string_view>& repairs_;
  std::optional<Field> unreadable_;
};

}  // namespace sjp::sacct
