// What the readers of traces share: labels, counts of rows, unique ids and the final order.
#pragma once

#include <unordered_map>

#include "io/traces/table/job_limit.hpp"
#include "model/study/trace.hpp"

namespace sjp {

class TraceBuilder {
 public:
  /// `name` is the file's, for messages.
  explicit TraceBuilder(std::string name) : name_(std::move(name)) {}

  [[nodiscard]] Trace& trace() { return trace_; }
  /// The one added last, or null.
  [[nodiscard]] TraceJob* last_job() { return chunks_.empty() ? nullptr : &chunks_.back().back(); }
  [[nodiscard]] Label label(std::string_view text);
  /// For a text that will not come again.
  [[nodiscard]] Label new_label(std::string text);

  /// Each row is given to one of these two, once. `reason` completes "skipped 3 rows: ".
  void add(const TraceJob& job, std::int64_t line);
  void skip(std::string_view reason, std::int64_t line);
  /// A further job of the row just added.
  void add_sibling(const TraceJob& job);
  /// A job that waited and never started. Its row is skipped all the same.
  void add_unstarted(const TraceJob& job);
  /// A row that is faulty, and not merely of no use. `detail` shows the first such to the user.
  void skip_faulty(std::string_view reason, std::int64_t line, std::string_view detail = {});
  void adjust(std::string_view reason, std::int64_t line);

  /// Cuts the run time to the limit, and counts that.
  void cut_to_limit(TraceJob& job, std::int64_t line);

  /// Throws `Error` if no row was used, or if more were faulty than used.
  [[nodiscard]] Trace finish();

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  void store(const TraceJob& job, std::uint32_t line);
  void make_room();
  void gather();
  void settle_shared_ids();
  void refuse_if_useless() const;

  std::string name_;
  JobLimit limit_;
  std::size_t label_bytes_ = 0;
  Trace trace_;
  std::unordered_map<std::string, Label, Hash, std::equal_to<>> labels_;
  /// One growing vector would hold every job twice while it moved.
  std::vector<std::vector<TraceJob>> chunks_;
  /// For each job; zero for a sibling.
  std::vector<std::uint32_t> lines_;
  std::int64_t used_rows_ = 0;
  std::int64_t faulty_rows_ = 0;
  std::string first_fault_;
};

}  // namespace sjp
