#include "model/study/stretches.hpp"

#include <algorithm>
#include <numeric>

namespace sjp {
namespace {

/// The change in a stretch with less of the waiting says nothing of a whole period.
constexpr double least_share_of_waiting = 0.01;

/// No two periods are alike, even where the stretches of one were.
constexpr double least_margin = 0.02;

Stretches only(std::size_t stretch) { return Stretches().set(stretch); }

}  // namespace

double mean_in(const RunResult& run, std::size_t stretch, Metric metric) {
  double sum = 0;
  for (const Measurement& replica : run.replicas) sum += replica.stretches.at(stretch).*metric;
  return sum / static_cast<double>(run.replicas.size());
}

double waiting_in(const RunResult& run, Stretches stretches) {
  double sum_s = 0;
  for (std::size_t at = 0; at < stretch_count; ++at) {
    if (stretches[at])
      sum_s += mean_in(run, at, &Metrics::mean_wait_s) * mean_in(run, at, &Metrics::jobs);
  }
  return sum_s;
}

Stretches every_second_stretch(const RunResult& today) {
  std::array<std::size_t, stretch_count> order{};
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t at) { return waiting_in(today, only(at)); });
  Stretches chosen;
  for (std::size_t rank = 0; rank < stretch_count; rank += 2) chosen.set(order.at(rank));
  return chosen;
}

Stretches busiest_stretches(const RunResult& today, std::size_t count) {
  Stretches row = ~Stretches() >> (stretch_count - count);
  Stretches busiest = row;
  for (; row.count() == count; row <<= 1) {
    if (waiting_in(today, row) > waiting_in(today, busiest)) busiest = row;
  }
  return busiest;
}

std::vector<std::optional<double>> stretch_changes(const RunResult& run, const RunResult& today) {
  std::vector<std::optional<double>> changes(stretch_count);
  const double least_s = least_share_of_waiting * waiting_in(today, ~Stretches());
  for (std::size_t at = 0; at < stretch_count; ++at) {
    if (waiting_in(today, only(at)) > least_s) {
      changes[at] =
          mean_in(run, at, &Metrics::mean_wait_s) / mean_in(today, at, &Metrics::mean_wait_s) - 1;
    }
  }
  return changes;
}

RelativeChange::Interval later_range(const RunResult& run, const RunResult& today) {
  const RelativeChange whole = run.change_or_none(today, &Metrics::mean_wait_s);
  RelativeChange::Interval range = {std::max(whole.share - least_margin, -1.0),
                                    whole.share + least_margin};
  for (const std::optional<double> change : stretch_changes(run, today)) {
    if (change) range = {std::min(range.low, *change), std::max(range.high, *change)};
  }
  return range;
}

}  // namespace sjp
