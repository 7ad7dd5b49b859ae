#include "sim/lab/advice/advise.hpp"

#include <algorithm>
#include <cmath>

#include "model/lending/twins.hpp"
#include "model/study/advice_text.hpp"
#include "model/study/why_text.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/advice/answers.hpp"
#include "sim/lab/advice/grounds.hpp"
#include "sim/lab/advice/harm.hpp"
#include "sim/lab/advice/screening.hpp"
#include "sim/lab/experiments/runner.hpp"
#include "sim/lab/steps/steps.hpp"

namespace sjp {
namespace {

/// Each is one more batch of replays, and one more thing to do.
constexpr std::size_t most_added = 2;

bool turn_the_same(const AdviceCandidate& one, const AdviceCandidate& other) {
  const auto knobs_of = [](const AdviceCandidate& it) {
    Names knobs = it.knobs;
    knobs.push_back(it.name);
    return knobs;
  };
  return std::ranges::any_of(
      knobs_of(one), [theirs = knobs_of(other)](auto& knob) { return contains(theirs, knob); });
}

AdviceCandidate sum_of(AdviceCandidate sum, const AdviceCandidate& more) {
  sum.knobs.push_back(sum.name);
  sum.knobs.push_back(more.name);
  // Packing overrules what lending alone leaves off, and not the other way round.
  sum.change =
      sum.name.starts_with("packing") ? more.change.with(sum.change) : sum.change.with(more.change);
  sum.kind = std::max(sum.kind, more.kind);
  sum.burden = std::max(sum.burden, more.burden);
  sum.name += "+" + more.name;
  sum.title += ". " + more.title;
  std::ranges::copy(more.knobs, std::back_inserter(sum.knobs));
  std::ranges::copy_if(more.notes, std::back_inserter(sum.notes),
                       [&](const std::string& note) { return !contains(sum.notes, note); });
  std::ranges::copy_if(more.cures, std::back_inserter(sum.cures),
                       [&](Cause cause) { return std::ranges::count(sum.cures, cause) == 0; });
  return sum;
}

class Adviser {
 public:
  Adviser(const Inputs& inputs, const RunResult& explained, std::optional<std::size_t> replicas,
          const BatchRunner& run_batch)
      : run_batch_(run_batch),
        trials_(inputs, {&Metrics::mean_wait_s}, run_batch),
        today_(trials_.case_of({})),
        trace_(replica_of(today_.workload, 0)),
        site_{trials_.inputs().conf, today_.scenario, *trace_, explained.replicas.front().why},
        effort_(effort_for(*trace_, today_.scenario.conf.cluster, replicas)) {
    // Each replica of a synthetic workload has other jobs.
    if (!site_.why.capped.empty() && today_.workload.recorded) trials_.set_capped(site_.why.capped);
  }

  AdviceWithRuns run() {
    trials_.try_out({{}}, effort_.judging, "Replaying");
    AdviceWithRuns result;
    const auto add_run = [&](const char* label, const Change& change) {
      result.cases.emplace_back(make_case(trials_.inputs(), change)).label = label;
      result.runs.emplace_back(replays_of(change)).label = label;
    };
    add_run("today", {});
    Advice& advice = result.advice;
    advice.is_synthetic = !today_.workload.recorded;
    advice.fit = fit_ = fit_of(today_.workload, replays_of({}));
    advice.verdict = why_no_advice(*trace_, replays_of({}), fit_);
    if (!advice.verdict.empty()) {
      advice.answers = answers_for(site_, {}, {});
      std::erase_if(advice.answers, [](auto& one) { return one.cause != Cause::unexplained; });
      return result;
    }

    AdviceCandidates candidates = candidates_for(site_);
    std::erase_if(candidates, [this](auto& one) { return trials_.are_alike(one.change, {}); });
    const std::vector<Judged> all = judge(screen(candidates, trials_, effort_, run_batch_));
    const std::optional<Judged> best = best_sum(all);
    for (const Judged& one : all) {
      advice.items.push_back(with_steps(one));
      advice.items.back().is_advised = best && contains(split(best->item.name, '+'), one.item.name);
    }
    if (best) {
      advice.advised = with_steps(*best);
      add_run("advised", best->candidate.change);
    }
    advice.candidates = candidates.size();
    advice.answers = answers_for(site_, candidates, all);
    advice.costs = costs_of_policy();
    advice.verdict = advice_verdict(advice);
    return result;
  }

 private:
  [[nodiscard]] const RunResult& replays_of(const Change& change) const {
    return trials_.result(change, effort_.judging);
  }

  Judged judge(const AdviceCandidate& candidate) {
    Judged one = {candidate,
                  judged(replays_of(candidate.change), replays_of({}), fit_, chosen_on_)};
    AdviceItem& item = one.item;
    std::tie(item.kind, item.name, item.title) =
        std::tie(candidate.kind, candidate.name, candidate.title);
    item.flags = candidate.change.flags();
    if (const Doubt harm = harm_of(trials_.case_of(candidate.change), today_); harm != Doubt::none)
      item.doubt = harm;
    item.why_more = why_it_saves_more(site_, one);
    return one;
  }

  /// In the order of `rank`.
  std::vector<Judged> judge(const Finalists& finalists) {
    chosen_on_ = finalists.chosen_on;
    std::vector<Change> changes;
    for (const AdviceCandidate& one : finalists.candidates) changes.push_back(one.change);
    trials_.try_out(changes, effort_.judging, "Judging");
    std::vector<Judged> all;
    for (const AdviceCandidate& one : finalists.candidates) {
      all.push_back(judge(one));
      if (all.back().item.doubt == Doubt::no_gain && !one.eases_caps()) all.pop_back();
    }
    rank(all);
    return all;
  }

  /// The first that holds, and each further one that makes it clearly better.
  std::optional<Judged> best_sum(const std::vector<Judged>& all) {
    std::optional<Judged> best;
    std::size_t tries = 0;
    for (const Judged& one : all) {
      if (!one.item.holds() || one.item.kind > AdviceKind::sjp) break;
      if (!best) {
        best = one;
      } else if (!turn_the_same(best->candidate, one.candidate) && tries++ < most_added) {
        const AdviceCandidate both = sum_of(best->candidate, one.candidate);
        trials_.try_out({both.change}, effort_.judging, "Combining");
        if (Judged sum = judge(both);
            sum.item.holds() && is_clearly_better(sum.item.change, best->item.change))
          best = std::move(sum);
      }
    }
    return best;
  }

  /// What does not hold is not to be pasted, and so has no steps.
  [[nodiscard]] AdviceItem with_steps(const Judged& one) const {
    AdviceItem item = one.item;
    const AdviceCandidate& candidate = one.candidate;
    if (!item.holds()) return item;
    if (candidate.letter) {
      item.steps.forth = {{StepGroup::Place::mail,
                           "You could write to the user:",
                           {candidate.letter(replays_of(candidate.change), replays_of({}))}}};
      return item;
    }
    item.steps = steps_for(trials_.inputs(), candidate.change);
    if (!candidate.notes.empty())
      item.steps.forth.insert(item.steps.forth.begin(), {.heading = join(candidate.notes, " ")});
    return item;
  }

  /// These are shown, and never advised.
  Names costs_of_policy() {
    const Scenario& site = today_.scenario;
    const PriorityPolicy& priority = site.conf.priority;
    Names withouts;
    std::vector<Change> changes;
    if (site_.suffers_from({Cause::limit})) {
      withouts.emplace_back("Without any caps");
      changes.push_back({{EditOf::slurm_conf, "AccountingStorageEnforce", "associations"}});
    }
    if (site_.share_of(lack_of_room()) >= 0.5 && priority.multifactor &&
        priority.weight_fairshare + priority.weight_qos > 0) {
      withouts.emplace_back("Without priority by share or QOS");
      changes.push_back({{EditOf::slurm_conf, "PriorityWeightFairshare", "0"},
                         {EditOf::slurm_conf, "PriorityWeightQOS", "0"}});
    }
    trials_.try_out(changes, effort_.judging, "Weighing the policy");

    Names sentences;
    for (std::size_t at = 0; at < withouts.size(); ++at) {
      const auto [change, significant, interval] =
          replays_of(changes[at]).change_or_none(replays_of({}), &Metrics::mean_wait_s);
      if (!significant.value_or(std::abs(change) >= 0.1)) continue;
      sentences.push_back(withouts[at] + " the mean wait would be about " +
                          share_text(std::abs(change) * fit_.share_replayed()) +
                          (change < 0 ? " lower." : " higher."));
    }
    if (!sentences.empty())
      sentences.emplace_back("That is the site's policy, and so no part of the advice.");
    if (site_.suffers_from({Cause::limit})) {
      const Twins twins(site.conf.cluster, site.accounting, site.settings.limits);
      std::ranges::move(twins.why_some_cannot_borrow(), std::back_inserter(sentences));
    }
    return sentences;
  }

  const BatchRunner& run_batch_;
  Search trials_;
  const Case& today_;
  std::shared_ptr<const Trace> trace_;
  SiteToday site_;
  Effort effort_;
  Fit fit_;
  Stretches chosen_on_;
};

}  // namespace

RunResult explained(Case run) {
  run.explains = true;
  RunResult result = unmeasured(run, 1);
  result.replicas.front() = run_replica(run, 0, {});
  return result;
}

AdviceWithRuns advise(const Inputs& inputs, const Case& to_explain,
                      std::optional<std::size_t> replicas, const BatchRunner& run_batch) {
  RunResult causes = explained(to_explain);
  AdviceWithRuns result = Adviser(inputs, causes, replicas, run_batch).run();
  result.advice.explained = std::move(causes);
  return result;
}

}  // namespace sjp
