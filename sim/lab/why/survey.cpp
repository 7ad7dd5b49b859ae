#include "sim/lab/why/survey.hpp"

#include <ranges>

#include "model/causes/named_limit.hpp"
#include "sim/lab/metrics/measure.hpp"

namespace sjp {
namespace {

constexpr double fewest_cells = 1000;
constexpr double usual_cost = 5e8;
/// A busy controller can overlook a job for less than this.
constexpr Seconds least_evidence_s = 15 * minute_s;
constexpr std::size_t steps_over_time = 120;

Time middle_of(Period period) { return std::midpoint(period.since, period.until - 1); }
double length_of(Period period) { return static_cast<double>(period.until - period.since); }

/// Adds as many of the moments as can have a look each. The costs are in about a nanosecond.
std::vector<Time> with_moments(std::vector<Time> edges, std::span<const Time> moments,
                               const QueueHistory& history, double nodes, double most_cost) {
  const auto count = static_cast<double>(moments.size());
  const double cost_of_look = 1000 + (10 * nodes) + (history.usual_kinds() * (400 + nodes));
  const double cells =
      std::max(fewest_cells * most_cost / usual_cost, (most_cost + (500 * count)) / cost_of_look);
  const auto stride = static_cast<std::size_t>(std::max(count / cells, 1.0));
  for (std::size_t at = 0; at < moments.size(); at += stride) edges.push_back(moments[at]);
  std::ranges::sort(edges);
  edges.erase(std::ranges::unique(edges).begin(), edges.end());
  return edges;
}

/// The edges of the cells, of which each gets one look.
std::vector<Time> cell_edges(const QueueHistory& history, double nodes, Period used) {
  const std::vector<Time> moments = history.moments();
  return with_moments({used.since, used.until, moments.back()}, moments, history, nodes,
                      usual_cost);
}

std::vector<Time> edges_within(const QueueHistory& history, double nodes, Period focus) {
  std::vector<Time> moments = history.moments();
  std::erase_if(moments, [&](Time at) { return !focus.contains(at); });
  return with_moments({focus.since, focus.until}, moments, history, nodes, usual_cost / 5);
}

void append_span(std::vector<Survey::Span>& spans, const Survey::Span& span) {
  if (span.period.until <= span.period.since) return;
  if (!spans.empty() && spans.back().diagnosis == span.diagnosis &&
      spans.back().period.until == span.period.since) {
    spans.back().period.until = span.period.until;
  } else {
    spans.push_back(span);
  }
}

}  // namespace

std::unique_ptr<Survey> survey_of(const Scenario& scenario, const Schedule& schedule,
                                  Period focus) {
  auto survey = std::make_unique<Survey>(scenario, schedule, std::span<const Time>(), focus);
  if (!schedule.record) return survey;
  std::vector<Time> held_until(scenario.trace->positions(), -never);
  std::vector<QueuedTime> kept_for;
  double all_s = 0;
  survey->for_each_job([&](const JobWait& wait, auto spans) {
    for (const auto& [period, number] : spans) {
      const Diagnosis& diagnosis = survey->diagnoses()[number];
      all_s += length_of(period);
      if (diagnosis.kept_for != Diagnosis::no_job) kept_for.push_back({diagnosis.kept_for, period});
      if (diagnosis.cause == Cause::unexplained && length_of(period) > least_evidence_s)
        held_until[wait.job] = period.until;
    }
  });
  double in_doubt_s = 0;
  for (const auto& [job, period] : kept_for)
    in_doubt_s += period.since < held_until[job] ? length_of(period) : 0;
  if (100 * in_doubt_s <= all_s) return survey;
  survey.reset();
  return std::make_unique<Survey>(scenario, schedule, held_until, focus);
}

Survey::Survey(const Scenario& scenario, const Schedule& schedule, std::span<const Time> held_until,
               Period focus)
    : trace_(*scenario.trace),
      is_record_(schedule.record.has_value()),
      pass_s_(longest_wait_for_pass(scenario)),
      history_(scenario, schedule, held_until),
      used_(utilization_period(trace_, schedule, scenario.conf.cluster.capacity())),
      latency_(number_of({Cause::latency})),
      unexplained_(number_of({Cause::unexplained})),
      findings_(history_.kinds()),
      own_(history_.waits().size()) {
  outline_.from = used_.since;
  outline_.until = std::max(used_.until, used_.since + 1);
  for (auto* steps : {&outline_.waiting_jobs, &outline_.idle_cpus, &outline_.idle_gpus})
    steps->resize(steps_over_time);
  const auto nodes = static_cast<double>(scenario.conf.cluster.nodes.size());
  walk(
      focus == Period{} ? cell_edges(history_, nodes, used_) : edges_within(history_, nodes, focus),
      focus);
}

std::uint32_t Survey::number_of(const Diagnosis& diagnosis) {
  const auto [found, is_new] =
      numbers_.try_emplace(diagnosis, static_cast<std::uint32_t>(diagnoses_.size()));
  if (is_new) diagnoses_.push_back(diagnosis);
  return found->second;
}

void Survey::walk(const std::vector<Time>& edges, Period focus) {
  const std::vector<JobWait>& waits = history_.waits();
  std::vector<Time> middles;
  for (std::size_t cell = 0; cell + 1 < edges.size(); ++cell)
    middles.push_back(middle_of({edges[cell], edges[cell + 1]}));
  // The waits that no cell's middle lies in, by their own middles.
  std::vector<std::pair<Time, std::size_t>> between;
  for (std::size_t at = 0; at < waits.size(); ++at) {
    if (focus != Period{}) break;
    const auto first = std::ranges::lower_bound(middles, waits[at].period.since);
    if (first == middles.end() || *first >= waits[at].period.until)
      between.emplace_back(middle_of(waits[at].period), at);
  }
  std::ranges::sort(between);
  auto next = between.begin();
  const auto move_to = [&](Time at) {
    for (; next != between.end() && next->first < at; ++next) {
      history_.move_to(next->first);
      own_[next->second].diagnosis = number_of(history_.diagnosis_of(waits[next->second]));
    }
    history_.move_to(at);
  };
  history_.move_to(edges.front());
  for (std::size_t cell = 0; cell < middles.size(); ++cell) {
    const Period period = {edges[cell], edges[cell + 1]};
    const QueueHistory::Idle before = history_.idle_s();
    move_to(middles[cell]);
    const IdleByCause idle = look_at_queue(period);
    move_to(period.until);
    count_idle(period, idle.cpus, history_.idle_s().cpus - before.cpus, outline_.idle_cpu_hours,
               outline_.idle_cpus);
    count_idle(period, idle.gpus, history_.idle_s().gpus - before.gpus, outline_.idle_gpu_hours,
               outline_.idle_gpus);
  }
}

IdleByCause Survey::look_at_queue(Period cell) {
  const QueueHistory::Look look = history_.look();
  ByCause waiting;
  waiting[Cause::latency] = static_cast<double>(look.due.size());
  for (const JobWait* wait : look.due) {
    Time& from = own_[static_cast<std::size_t>(wait - history_.waits().data())].due_from;
    from = std::min(from, cell.since);
  }
  for (std::size_t at = 0; at < look.kinds.size(); ++at) {
    const Diagnosis& diagnosis = look.queue[at].diagnosis;
    waiting[diagnosis.cause] += look.queue[at].jobs;
    std::vector<Span>& seen = findings_[look.kinds[at]];
    const bool goes_on = !seen.empty() && diagnoses_[seen.back().diagnosis] == diagnosis;
    append_span(seen, {cell, goes_on ? seen.back().diagnosis : number_of(diagnosis)});
  }
  spread(outline_.waiting_jobs, cell, waiting);
  return look.idle;
}

/// The cell's idle time is known exactly, and is shared out as at its middle.
void Survey::count_idle(Period cell, ByCause at_middle, double amount_s, ByCause& hours,
                        std::vector<ByCause>& steps) const {
  if (!used_.contains(cell.since) || amount_s <= 0) return;
  if (at_middle.total() <= 0)
    at_middle[history_.has_waiting_jobs() ? Cause::latency : Cause::no_demand] = 1;
  ByCause amounts;
  amounts.add(at_middle, amount_s / length_of(cell) / at_middle.total());
  hours.add(amounts, length_of(cell) / hour_s);
  spread(steps, cell, amounts);
}

void Survey::spread(std::vector<ByCause>& steps, Period cell, const ByCause& amounts) const {
  const Time from = outline_.from;
  const double step_s = length_of({from, outline_.until}) / steps_over_time;
  const double first = std::max(length_of({from, cell.since}) / step_s, 0.0);
  const double last = std::min(length_of({from, cell.until}) / step_s, 1.0 * steps_over_time);
  for (auto at = static_cast<std::size_t>(first); static_cast<double>(at) < last; ++at) {
    const auto step = static_cast<double>(at);
    steps[at].add(amounts, std::min(last, step + 1) - std::max(first, step));
  }
}

void Survey::add_spans(std::size_t wait, std::vector<Span>& spans) const {
  const auto [period, kind] = std::pair(history_.waits()[wait].period, history_.waits()[wait].kind);
  if (own_[wait].diagnosis) return append_span(spans, {period, *own_[wait].diagnosis});
  const Time due_at = std::clamp(own_[wait].due_from, period.since, period.until);
  const std::vector<Span>& seen = findings_[kind];
  // What was seen also stands for the ends of the wait, which lie in cells whose look it missed.
  Span last = {{period.since, period.since}, latency_};
  for (auto one = std::ranges::upper_bound(seen, period.since, {},
                                           [](const Span& it) { return it.period.until; });
       one != seen.end() && one->period.since < due_at; ++one) {
    last = {{last.period.until, std::min(one->period.until, due_at)}, one->diagnosis};
    append_span(spans, last);
  }
  append_span(spans, {{last.period.until, due_at}, last.diagnosis});
  append_span(spans, {{due_at, period.until}, latency_});
}

void Survey::weigh_evidence(const TraceJob& job, std::vector<Span>& spans) const {
  const auto is_capped = [this](const Span& span) {
    const Cause cause = diagnoses_[span.diagnosis].cause;
    return cause == Cause::limit || cause == Cause::licenses;
  };
  const std::string& reason = trace_.text(job.reason);
  const auto length_s = [](const Span& span) { return span.period.until - span.period.since; };
  // That room was kept for another job is only the likeliest cause. It is none if Slurm knows of a
  // limit that we lack, or if the job went on waiting when no other could have had its room.
  const bool has_hidden_limit =
      (is_reason_of_limit(reason) || reason == "Licenses" || reason.starts_with("Partition")) &&
      std::ranges::none_of(spans, is_capped);
  Seconds unexplained_later_s = 0;
  for (Span& span : spans | std::views::reverse) {
    if (span.diagnosis == unexplained_) {
      unexplained_later_s += length_s(span) > pass_s_ ? length_s(span) : 0;
    } else if (diagnoses_[span.diagnosis].kept_for != Diagnosis::no_job &&
               (has_hidden_limit || unexplained_later_s > least_evidence_s)) {
      span.diagnosis = unexplained_;
    }
  }
  std::vector<Span> merged;
  for (Span span : spans) {
    // A job that several passes have left waiting was not then kept by the wait for one more.
    if (span.diagnosis == latency_ && !merged.empty() && merged.back().diagnosis == unexplained_ &&
        length_s(merged.back()) > pass_s_)
      span.diagnosis = unexplained_;
    append_span(merged, span);
  }
  spans.clear();
  for (Span span : merged) {
    if (span.diagnosis == unexplained_ && length_s(span) <= pass_s_) span.diagnosis = latency_;
    append_span(spans, span);
  }
}

void Survey::for_each_job(const Visit& visit) const {
  const std::vector<JobWait>& waits = history_.waits();
  std::vector<Span> spans;
  for (std::size_t at = 0; at < waits.size(); ++at) {
    add_spans(at, spans);
    if (at + 1 < waits.size() && waits[at + 1].job == waits[at].job) continue;
    if (is_record_) weigh_evidence(trace_.at(waits[at].job), spans);
    visit(waits[at], spans);
    spans.clear();
  }
}

}  // namespace sjp
