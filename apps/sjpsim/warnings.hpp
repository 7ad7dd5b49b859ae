// What a study left out or assumed, in order of weight.
#pragma once

#include "io/traces/table/row_notes.hpp"

namespace sjp {

class Warnings {
 public:
  /// Roughly, the share of the jobs whose waits it may falsify.
  static constexpr double grave = 1;
  static constexpr double about_jobs = 0.2;
  static constexpr double about_settings = 0.05;
  static constexpr double harmless = 0;

  /// A line that is there already is not added again.
  void add(double weight, const std::string& line);
  void add(double weight, const Names& lines);
  void add(const Warnings& more);
  /// Of a record, without those on rows that only a replay changes or leaves out.
  void add_rows_of(const Trace& trace, bool is_record);

  /// The weightiest first, and last one line of all that are harmless.
  [[nodiscard]] Names lines() const;

 private:
  std::vector<RowNote> all_;
};

}  // namespace sjp
