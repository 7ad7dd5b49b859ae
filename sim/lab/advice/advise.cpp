#include "sim/lab/advice/advise.hpp"

#include "model/lending/twins.hpp"
#include "model/study/summary_text.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/advice/candidates.hpp"
#include "sim/lab/advice/grounds.hpp"
#include "sim/lab/change/steps.hpp"

namespace sjp {
namespace {

constexpr Replicas screening = {2};
/// By kind: how many go on from the screening.
constexpr std::array<std::size_t, 4> most_finalists = {5, 3, 3, 2};

/// A finalist, and what its replays say of it.
struct Judged {
  AdviceCandidate candidate;
  AdviceItem item;
};

/// A gain beyond chance, or one that might be worth more replicas.
bool has_promise(const RelativeChange& wait) {
  return is_difference(wait) ? wait.share < 0 : is_worthwhile(wait.share);
}

class Adviser {
 public:
  Adviser(const Inputs& inputs, std::size_t replicas, const BatchRunner& run_batch)
      // The mean counts twice, and the work-weighted wait keeps it from being won by starving.
      : trials_(inputs,
                {&Metrics::mean_wait_s, &Metrics::mean_wait_s, &Metrics::work_weighted_wait_s},
                run_batch),
        today_(make_case(inputs, {})),
        trace_(replica_of(today_.workload, 0)),
        judging_{replicas, screening.count} {}

  AdviceWithRuns run(Advice advice) {
    trials_.explain({});
    try_out({}, judging_, "Replaying");
    AdviceWithRuns result;
    const auto add_run = [&](const char* label, const Change& change) {
      result.cases.emplace_back(make_case(trials_.inputs(), change)).label = label;
      result.runs.emplace_back(trials_.result(change, judging_)).label = label;
    };
    add_run("today", {});
    const Why why = result.runs.front().why();
    advice.verdict = why_no_advice(*trace_, result.runs.front());
    if (advice.verdict.empty()) {
      const SiteToday site = {today_.scenario, *trace_, why};
      std::vector<Judged> all = judge_finalists(screen(candidates_for(site)));
      const std::optional<Judged> best = best_set(all);
      rank(all);
      for (const Judged& one : all) {
        advice.items.emplace_back(one.item).is_advised =
            best && best->candidate.change.includes(one.candidate.change);
      }
      if (best) {
        advice.advised = best->item;
        add_run("advised", best->candidate.change);
      }
      advice.candidates = trials_.size() - 1;
      advice.costs = costs_of_policy(site);
      advice.verdict = advice_verdict(advice, why);
    }
    result.advice = std::move(advice);
    return result;
  }

 private:
  /// Today's set-up is always among them.
  void try_out(const AdviceCandidates& candidates, Replicas replicas, const std::string& stage) {
    std::vector<Change> changes(1);
    for (const AdviceCandidate& one : candidates) changes.push_back(one.change);
    trials_.try_out(changes, replicas, stage);
  }

  /// The best few of each kind. A user or a node is worth a line even if it changes little.
  AdviceCandidates screen(AdviceCandidates all) {
    std::erase_if(all, [this](const auto& one) { return trials_.are_alike(one.change, {}); });
    try_out(all, screening, "Screening");
    const auto cost = [this](const AdviceCandidate& one) {
      return trials_.cost(one.change, screening);
    };
    std::ranges::stable_sort(all, {}, cost);
    AdviceCandidates finalists;
    for (AdviceCandidate& one : all) {
      const auto is_alike = [&](const AdviceCandidate& other) {
        return trials_.are_alike(one.change, other.change);
      };
      const auto of_kind =
          static_cast<std::size_t>(std::ranges::count(finalists, one.kind, &AdviceCandidate::kind));
      const bool is_promising =
          one.kind == AdviceKind::hardware ||
          (one.kind == AdviceKind::users ? cost(one) < cost({})
                                         : trials_.beats(one.change, {}, screening));
      if (is_promising && of_kind < most_finalists.at(static_cast<std::size_t>(one.kind)) &&
          std::ranges::none_of(finalists, is_alike))
        finalists.push_back(std::move(one));
    }
    return finalists;
  }

  [[nodiscard]] Judged judge(const AdviceCandidate& candidate) const {
    const RunResult& run = trials_.result(candidate.change, judging_);
    const RunResult& today = trials_.result({}, judging_);
    AdviceItem item = judged(run, today);
    item.kind = candidate.kind;
    item.title = candidate.title;
    item.flags = candidate.change.flags();
    item.steps = candidate.note ? Names{candidate.note(run, today)} : candidate.first_steps;
    std::ranges::move(steps_for(trials_.inputs(), candidate.change),
                      std::back_inserter(item.steps));
    return {candidate, std::move(item)};
  }

  /// Of each knob, only the best turn stays; but a free one is never hidden behind sjp.
  std::vector<Judged> judge_finalists(const AdviceCandidates& finalists) {
    try_out(finalists, judging_, "Judging");
    std::vector<Judged> all;
    for (const AdviceCandidate& one : finalists) all.push_back(judge(one));
    std::ranges::stable_sort(all, {}, [this](const Judged& one) {
      return std::pair(!one.item.holds(), trials_.cost(one.candidate.change, judging_));
    });
    std::vector<Judged> kept;
    for (Judged& one : all) {
      const auto is_rival = [&](const Judged& other) {
        return other.candidate.knob == one.candidate.knob && other.item.kind == one.item.kind;
      };
      if (std::ranges::none_of(kept, is_rival) &&
          (has_promise(one.item.mean_wait) || one.item.kind == AdviceKind::hardware))
        kept.push_back(std::move(one));
    }
    return kept;
  }

  /// The candidate made of those whose changes it includes.
  static AdviceCandidate combined(const Change& change, const std::vector<Judged>& helpful) {
    AdviceCandidate sum = {.change = change};
    Names titles;
    for (const auto& [part, item] : helpful) {
      if (!change.includes(part.change)) continue;
      sum.kind = std::max(sum.kind, part.kind);
      titles.push_back(part.title);
      std::ranges::copy(part.first_steps, std::back_inserter(sum.first_steps));
    }
    sum.title = join(titles, ". ");
    return sum;
  }

  /// The best of the sums of those that hold alone, if it holds too.
  std::optional<Judged> best_sum(const std::vector<Judged>& helpful) {
    if (helpful.empty()) return std::nullopt;
    std::vector<Change> changes;
    changes.reserve(helpful.size());
    for (const Judged& one : helpful) changes.push_back(one.candidate.change);
    Judged best = helpful.front();
    for (const Change& sum : trials_.add_up({}, changes, judging_, "Combining")) {
      if (Judged one = judge(combined(sum, helpful)); one.item.holds()) best = std::move(one);
    }
    return best;
  }

  [[nodiscard]] RelativeChange mean_wait_change(const Change& one, const Change& other) const {
    return trials_.result(one, judging_)
        .change_or_none(trials_.result(other, judging_), &Metrics::mean_wait_s);
  }

  [[nodiscard]] bool is_clearly_better(const Judged& one, const Judged& other) const {
    return trials_.beats(one.candidate.change, other.candidate.change, judging_) &&
           is_real_gain(mean_wait_change(one.candidate.change, other.candidate.change));
  }

  /// sjp is advised only where it does better than Slurm's own settings can.
  std::optional<Judged> best_set(const std::vector<Judged>& finalists) {
    std::vector<Judged> free;
    std::vector<Judged> all;
    const auto ours = std::ranges::find_if(finalists, [](const Judged& one) {
      return one.item.holds() && one.item.kind == AdviceKind::sjp;
    });
    for (const Judged& one : finalists) {
      if (!one.item.holds() || one.item.kind > AdviceKind::sjp) continue;
      if (one.item.kind == AdviceKind::slurm) free.push_back(one);
      if (ours != finalists.end() && (&one == &*ours || one.candidate.knob != ours->candidate.knob))
        all.push_back(one);
    }
    std::optional<Judged> without_sjp = best_sum(free);
    std::optional<Judged> with_sjp = best_sum(all);
    return with_sjp && (!without_sjp || is_clearly_better(*with_sjp, *without_sjp)) ? with_sjp
                                                                                    : without_sjp;
  }

  /// Those that hold come first, by their gain; but a free line that does as well as sjp is ahead
  /// of it.
  void rank(std::vector<Judged>& all) const {
    std::ranges::stable_sort(all, {}, [](const Judged& one) {
      return std::pair(!one.item.holds(), one.item.mean_wait.share);
    });
    const auto first_of = [&all](AdviceKind kind) {
      return std::ranges::find(all, kind, [](const Judged& one) { return one.item.kind; });
    };
    const auto ours = first_of(AdviceKind::sjp);
    const auto free = first_of(AdviceKind::slurm);
    if (ours < free && free != all.end() && free->item.holds() && !is_clearly_better(*ours, *free))
      std::rotate(ours, free, free + 1);
  }

  /// These are shown, and never advised.
  Names costs_of_policy(const SiteToday& site) {
    const PriorityPolicy& priority = today_.scenario.conf.priority;
    std::vector<std::pair<std::string, Change>> lifted;
    if (site.suffers_from({Cause::limit}))
      lifted.emplace_back("Without any caps",
                          Change{{EditOf::slurm_conf, "AccountingStorageEnforce", "associations"}});
    if (site.lacks_room() && priority.multifactor &&
        priority.weight_fairshare + priority.weight_qos > 0)
      lifted.emplace_back("Without priority by share or QOS",
                          Change{{EditOf::slurm_conf, "PriorityWeightFairshare", "0"},
                                 {EditOf::slurm_conf, "PriorityWeightQOS", "0"}});
    Names sentences;
    for (const auto& [without, change] : lifted) {
      trials_.try_out({change}, judging_, "Weighing the policy");
      if (const RelativeChange wait = mean_wait_change(change, {}); is_difference(wait))
        sentences.push_back(without + " the mean wait would be " + change_phrase(wait) + ".");
    }
    if (!sentences.empty())
      sentences.emplace_back("That is the site's policy, and so no part of the advice.");
    const Scenario& scenario = today_.scenario;
    if (site.suffers_from({Cause::limit})) {
      const Twins twins(scenario.conf.cluster, scenario.accounting, scenario.settings.limits);
      std::ranges::move(twins.why_some_cannot_borrow(), std::back_inserter(sentences));
    }
    if (site.share_of({Cause::memory}) >= 0.1 &&
        std::ranges::none_of(trace_->jobs, &TraceJob::used_mb) && !trace_->synthetic)
      sentences.emplace_back(
          "The trace has no MaxRSS, so smaller requests for memory were not tried.");
    return sentences;
  }

  Search trials_;
  Case today_;
  std::shared_ptr<const Trace> trace_;
  Replicas judging_;
};

}  // namespace

AdviceWithRuns advise(const Inputs& inputs, std::size_t replicas,
                      const std::optional<Validation>& fit, const BatchRunner& run_batch) {
  return Adviser(inputs, replicas, run_batch).run(with_fit(inputs, fit));
}

}  // namespace sjp
