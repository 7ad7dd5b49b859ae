// The controller's queue at one read. Two reads share the stretches in which they do not differ.
#pragma once

#include <bit>
#include <boost/container/static_vector.hpp>
#include <iterator>
#include <ranges>
#include <span>

#include "model/slurm/job.hpp"

namespace sjp {

/// Jobs in ascending order of id. It never changes, and a job keeps its address in every copy.
class JobList {
  using Mask = std::uint32_t;
  static constexpr std::size_t stretch_size = 32;
  using Rows = boost::container::static_vector<Job, stretch_size>;

  struct Stretch {
    /// Never empty.
    std::shared_ptr<const Rows> rows;
    JobId last;
    /// A bit for each row, and for each of those that `waiting` gives.
    Mask all = 0;
    Mask waiting = 0;
  };

  /// Goes through the rows that have their bit in that mask.
  template <Mask Stretch::* Chosen>
  class Walk {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = Job;
    using difference_type = std::ptrdiff_t;
    using pointer = const Job*;
    using reference = const Job&;

    Walk() = default;
    Walk(const Stretch* first, const Stretch* end) : stretch_(first), end_(end) { enter(); }

    const Job& operator*() const { return *operator->(); }
    const Job* operator->() const { return stretch_->rows->data() + std::countr_zero(left_); }
    Walk& operator++() {
      left_ &= left_ - 1;
      if (left_ != 0) return *this;
      ++stretch_;
      enter();
      return *this;
    }
    Walk operator++(int) { return std::exchange(*this, ++Walk(*this)); }
    bool operator==(const Walk&) const = default;

   private:
    void enter() {
      while (stretch_ != end_ && (left_ = stretch_->*Chosen) == 0) ++stretch_;
    }

    const Stretch* stretch_ = nullptr;
    const Stretch* end_ = nullptr;
    Mask left_ = 0;
  };

 public:
  JobList() = default;
  /// In any order.
  explicit JobList(std::vector<Job> jobs);

  /// With each of these in the place of the job of its id. One without a detail takes that job out.
  /// They ascend by id, and are used up.
  [[nodiscard]] JobList with(std::span<Job> changed) const;

  [[nodiscard]] Walk<&Stretch::all> begin() const { return {stretches_.data(), stretches_end()}; }
  [[nodiscard]] Walk<&Stretch::all> end() const { return {stretches_end(), stretches_end()}; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  /// The first job with that id or a higher one, or null.
  [[nodiscard]] const Job* first_from(JobId id) const;

  /// The pending jobs that are not dormant. The others cost next to nothing.
  [[nodiscard]] auto waiting() const {
    using Waiting = Walk<&Stretch::waiting>;
    return std::ranges::subrange(Waiting(stretches_.data(), stretches_end()),
                                 Waiting(stretches_end(), stretches_end()));
  }

  /// Visits the first job, and each that lies `stride` places on from the last.
  template <class Visit>
  void sample(std::size_t stride, Visit visit) const {
    std::size_t at = 0;
    for (const Stretch& stretch : stretches_) {
      const auto size = static_cast<std::size_t>(std::bit_width(stretch.all));
      for (; at < size; at += stride) visit((*stretch.rows)[at]);
      at -= size;
    }
  }

  /// Calls `visit(was, is)` for each job that has come, has gone, or has another state or detail,
  /// in order of id. One of the two may be null. What the two lists share is not read.
  template <class Visit>
  void for_each_change_to(const JobList& after, Visit visit) const {
    const Job* const none = nullptr;
    auto old_stretch = stretches_.begin();
    auto new_stretch = after.stretches_.begin();
    std::span<const Job> was;
    std::span<const Job> is;
    for (;;) {
      while (was.empty() && is.empty() && old_stretch != stretches_.end() &&
             new_stretch != after.stretches_.end() && old_stretch->rows == new_stretch->rows) {
        ++old_stretch;
        ++new_stretch;
      }
      // A side that has run out waits, if the other's rows come first, so that both can get back in
      // step.
      const auto refill = [](auto& rows, auto& next, auto last, std::span<const Job> others) {
        if (!rows.empty() || next == last) return;
        if (!others.empty() && others.front().id < next->rows->front().id) return;
        rows = {next->rows->data(), next->rows->size()};
        ++next;
      };
      refill(was, old_stretch, stretches_.end(), is);
      refill(is, new_stretch, after.stretches_.end(), was);
      if (was.empty() && is.empty()) return;
      if (is.empty() || (!was.empty() && was[0].id < is[0].id)) {
        visit(was.data(), none);
        was = was.subspan(1);
      } else if (was.empty() || is[0].id < was[0].id) {
        visit(none, is.data());
        is = is.subspan(1);
      }
      for (; !was.empty() && !is.empty() && was[0].id == is[0].id;
           was = was.subspan(1), is = is.subspan(1)) {
        if (was[0].detail != is[0].detail || was[0].state != is[0].state)
          visit(was.data(), is.data());
      }
    }
  }

 private:
  [[nodiscard]] const Stretch* stretches_end() const {
    return stretches_.data() + stretches_.size();
  }
  /// Moves them into new stretches.
  void append(std::vector<Job>& jobs);

  std::vector<Stretch> stretches_;
  std::size_t size_ = 0;
};

/// A start that backfill has planned for a pending job, on one of its `sched_nodes`.
struct PlannedStart {
  NodeIndex node = 0;
  JobId job;
  std::uint32_t priority = 0;
  Time start_at = 0;
};

struct Queue {
  /// Jobs that have ended stay for as long as the controller shows them.
  JobList jobs;
  std::vector<PlannedStart> plans;

  [[nodiscard]] const Job* find(JobId id) const;
};

}  // namespace sjp
