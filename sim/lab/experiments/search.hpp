// The trials of a search for better settings. Each set-up is replayed once, however it is reached.
#pragma once

#include <functional>
#include <map>

#include "model/study/study.hpp"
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

/// The assignments of both. Of two to one key, that of `more` stands.
[[nodiscard]] Names with(Names assignments, const Names& more);

class Search {
 public:
  /// A smaller gain is more likely luck, and not worth a line in a site's files.
  static constexpr double least_gain = 0.03;

  /// It lowers the geometric mean of the objective's figures.
  Search(Inputs inputs, std::vector<Metric> objective, BatchRunner run_batch);

  [[nodiscard]] const Inputs& inputs() const { return inputs_; }
  /// The number of set-ups that were replayed.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool are_alike(const Names& one, const Names& other) {
    return find(one) == find(other);
  }
  /// Has that set-up's replays give their causes too.
  void explain(const Names& candidate) { trials_[find(candidate)].run.explains = true; }

  /// Replays those that have not had these replicas, which the calls below then speak of.
  void try_out(const std::vector<Names>& candidates, Replicas replicas, const std::string& stage);
  [[nodiscard]] const RunResult& result(const Names& tried) const;
  [[nodiscard]] double cost(const Names& tried) const;
  [[nodiscard]] bool beats(const Names& one, const Names& other) const {
    return cost(one) < cost(other) * (1 - least_gain);
  }

  /// Of changes that each helped `held` alone: adds them up from the best down, and returns each
  /// sum that beats those before it, by the number of changes in it.
  [[nodiscard]] std::vector<Names> add_up(const Names& held, std::vector<Names> helpful,
                                          const std::string& stage);

 private:
  struct Trial {
    Case run;
    std::map<Replicas, RunResult> results;
  };

  std::size_t find(const Names& candidate);

  Inputs inputs_;
  std::vector<Metric> objective_;
  BatchRunner run_batch_;
  Replicas replicas_;
  std::vector<Trial> trials_;
  std::map<Names, std::size_t> positions_;
};

/// For each replica. One is added to each figure, so that a zero does not hide the others.
[[nodiscard]] std::vector<double> objective_samples(const RunResult& run,
                                                    const std::vector<Metric>& objective);

}  // namespace sjp
