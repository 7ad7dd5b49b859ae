// The trials of a search for better settings. Each set-up is replayed once, however it is reached.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "model/study/gain.hpp"
#include "sim/lab/change/cases.hpp"

namespace sjp {

struct Replicas {
  std::size_t count = 1;
  std::size_t first = 0;

  auto operator<=>(const Replicas&) const = default;
};

/// Runs one batch, here or on a cluster. `stage` names it for people.
using BatchRunner = std::function<std::vector<RunResult>(
    const std::vector<Case>& cases, Replicas replicas, const std::string& stage)>;

class Search {
 public:
  /// It lowers the geometric mean of the objective's figures.
  Search(Inputs inputs, std::vector<Metric> objective, BatchRunner run_batch);

  [[nodiscard]] const Inputs& inputs() const { return inputs_; }
  /// The number of set-ups that were replayed.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool are_alike(const Change& one, const Change& other) {
    return find(one) == find(other);
  }
  /// For `Case::capped`, in all later replays.
  void set_capped(std::vector<JobId> capped) {
    capped_ = std::make_shared<const std::vector<JobId>>(std::move(capped));
  }
  [[nodiscard]] const Case& case_of(const Change& change) { return trials_[find(change)].run; }

  /// Replays those that have not had these replicas. The calls below are for those that have.
  void try_out(const std::vector<Change>& candidates, Replicas replicas, const std::string& stage);
  [[nodiscard]] const RunResult& result(const Change& tried, Replicas replicas) const;
  [[nodiscard]] double cost(const Change& tried, Replicas replicas) const;
  [[nodiscard]] bool beats(const Change& one, const Change& other, Replicas replicas) const {
    return is_worthwhile(cost(one, replicas) / cost(other, replicas) - 1);
  }

  /// Of changes that each helped `base` alone, from the best down: adds each that makes the sum
  /// clearly better, and passes `is_sound` if that is given.
  [[nodiscard]] Change add_up(Change base, std::span<const Change> helpful, Replicas replicas,
                              const std::string& stage,
                              const std::function<bool(const Change&)>& is_sound = {});

 private:
  struct Trial {
    Case run;
    std::map<Replicas, RunResult> results;
  };

  std::size_t find(const Change& candidate);

  Inputs inputs_;
  std::vector<Metric> objective_;
  BatchRunner run_batch_;
  std::shared_ptr<const std::vector<JobId>> capped_;
  std::deque<Trial> trials_;
  std::map<Change, std::size_t> positions_;
};

/// For each replica. One is added to each figure, so that a zero does not hide the others.
[[nodiscard]] std::vector<double> objective_samples(const RunResult& run,
                                                    const std::vector<Metric>& objective);

}  // namespace sjp
