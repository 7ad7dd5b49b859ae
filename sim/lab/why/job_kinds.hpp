// The jobs of a schedule, sorted into those that ask alike, and the caps that they are under.
#pragma once

#include <deque>

#include "model/causes/moment.hpp"
#include "model/study/schedule.hpp"
#include "sim/replay/terms_cache.hpp"

namespace sjp::engine {

class JobKinds {
 public:
  /// The moment keeps the texts.
  JobKinds(const Scenario& scenario, const Schedule& schedule, Moment& moment);

  /// Jobs of one kind always wait for the same cause. With `fixed`, that is the cause.
  [[nodiscard]] std::uint32_t kind_of(std::uint32_t job, Seconds limit_s,
                                      std::optional<Diagnosis> fixed, bool keeps_room);
  [[nodiscard]] std::size_t size() const { return kinds_.size(); }
  /// That many jobs of the kind, under the caps as they now stand.
  [[nodiscard]] PendingJobs pending(std::uint32_t kind, double jobs);
  [[nodiscard]] bool is_blocked(std::uint32_t kind) const {
    return reached_cap(terms_[kinds_[kind].terms]) != nullptr;
  }

  /// Of a job that never started: its limit, its partitions, and what bars it for good.
  [[nodiscard]] Seconds limit_of(std::uint32_t job);
  [[nodiscard]] std::vector<PartitionIndex> partitions_of(std::uint32_t job);
  [[nodiscard]] std::optional<Diagnosis> bar_on(std::uint32_t job);

  [[nodiscard]] const Owner& owner_of(std::uint32_t job) const {
    return *terms_[terms_by_job_[job]].owner;
  }
  [[nodiscard]] bool lacks_default_memory(std::uint32_t job) const {
    return terms_[terms_by_job_[job]].lacks_default_memory;
  }
  /// Counts a run against its caps from `now`, or with a `sign` of -1 no longer.
  void charge(const ScheduledJob& run, Time now, std::int32_t sign);
  void move_to(Time time) { engine_.accounts().move_to(time); }

 private:
  /// What jobs of one size and owner run under.
  struct Terms {
    std::shared_ptr<const SizedRequest> request;
    const Owner* owner = nullptr;
    /// One of them, as a position in the trace.
    std::uint32_t example = 0;
    /// In each of its partitions.
    std::vector<std::vector<Cap>> caps;
    bool lacks_default_memory = false;
  };
  struct Kind {
    std::uint32_t terms = 0;
    Seconds limit_s = 0;
    std::optional<Diagnosis> fixed;
    bool keeps_room = true;
    /// Null until it is looked at.
    const Requirements* required = nullptr;
  };
  using Key = std::array<std::uint64_t, 4>;
  struct KeyHash {
    std::size_t operator()(const Key& key) const noexcept;
  };

  void add_terms(std::uint32_t job, const ScheduledJob* run);
  [[nodiscard]] const Requirements& sized(const Terms& terms);
  [[nodiscard]] const Requirements& within_reach(const Kind& kind);
  /// The first, if it has reached one in each of its partitions.
  [[nodiscard]] static const Cap* reached_cap(const Terms& terms);
  [[nodiscard]] Diagnosis blocker_of(const Cap& cap);

  const Scenario& scenario_;
  const Trace& trace_;
  const Schedule& schedule_;
  Moment& moment_;
  /// Nothing is submitted to it: it only knows the accounts, and sizes the jobs.
  Engine engine_;
  Billing billing_;
  TermsCache terms_cache_;
  std::deque<Terms> terms_;
  std::unordered_map<Key, std::uint32_t, KeyHash> known_terms_;
  std::vector<std::uint32_t> terms_by_job_;
  std::vector<Kind> kinds_;
  std::unordered_map<Key, std::uint32_t, KeyHash> known_kinds_;
  std::map<std::pair<const SizedRequest*, std::uint32_t>, Requirements> sized_;
  std::map<std::pair<const Requirements*, decltype(Requirements::others)>, Requirements> narrowed_;
  /// By owner and partition. One that is closed to the owner takes no time at all.
  std::map<const Owner*, std::vector<Limits>> reach_;
  std::map<std::pair<const Use*, std::int64_t>, std::string_view> cap_names_;
};

}  // namespace sjp::engine
