#include "sim/lab/advice/advise.hpp"

#include "model/study/summary_text.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/advice/candidates.hpp"
#include "sim/lab/change/steps.hpp"
#include "sim/lab/advice/wording.hpp"

namespace sjp {
namespace {

constexpr Replicas screening = {2};
/// By kind: how many go on from the screening.
constexpr std::array<std::size_t, 4> most_finalists = {5, 3, 3, 2};

bool is_ours_to_set(const Advice& advice) { return advice.proposal.kind <= AdviceKind::sjp; }

/// A gain beyond chance, or one that might be worth more replicas.
bool has_promise(const Advice& advice) {
  return advice.mean_wait.share < (is_difference(advice.mean_wait) ? 0 : -Search::least_gain);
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

  Advising run(Counsel counsel) {
    trials_.explain({});
    trials_.try_out({{}}, judging_, "Replaying");
    const RunResult today = trials_.result({});
    const Why why = today.why();
    counsel.verdict = why_no_advice(*trace_, today);
    if (counsel.verdict.empty()) {
      const Evidence site = {trials_.inputs(), today_.scenario, *trace_, why};
      counsel.advice = judge(screen(proposals_for(site)));
      counsel.advised = best_set(counsel.advice);
      rank(counsel);
      counsel.candidates = trials_.size() - 1;
      counsel.costs = costs_of_policy(site);
      counsel.verdict = advice_verdict(counsel, why);
    }
    Advising result = {.cases = {today_}, .runs = {today}};
    result.cases[0].label = result.runs[0].label = "today";
    if (counsel.advised) {
      const Names& assignments = counsel.advised->proposal.assignments;
      result.cases.emplace_back(make_case(trials_.inputs(), assignments)).label = "advised";
      result.runs.emplace_back(trials_.result(assignments)).label = "advised";
    }
    result.counsel = std::move(counsel);
    return result;
  }

 private:
  void try_out(const Proposals& proposals, Replicas replicas, const std::string& stage) {
    std::vector<Names> candidates = {{}};
    for (const Proposal& proposal : proposals) candidates.push_back(proposal.assignments);
    trials_.try_out(candidates, replicas, stage);
  }

  /// The best few of each kind. A user or a node is worth a line even if it changes little.
  Proposals screen(Proposals all) {
    std::erase_if(all,
                  [this](const Proposal& one) { return trials_.are_alike(one.assignments, {}); });
    try_out(all, screening, "Screening");
    std::ranges::stable_sort(all, {},
                             [this](const Proposal& one) { return trials_.cost(one.assignments); });
    Proposals finalists;
    for (Proposal& one : all) {
      const auto is_alike = [&](const Proposal& other) {
        return trials_.are_alike(one.assignments, other.assignments);
      };
      const auto of_kind =
          static_cast<std::size_t>(std::ranges::count(finalists, one.kind, &Proposal::kind));
      const bool is_promising =
          one.kind == AdviceKind::hardware ||
          (one.kind == AdviceKind::users ? trials_.cost(one.assignments) < trials_.cost({})
                                         : trials_.beats(one.assignments, {}));
      if (is_promising && of_kind < most_finalists.at(static_cast<std::size_t>(one.kind)) &&
          std::ranges::none_of(finalists, is_alike))
        finalists.push_back(std::move(one));
    }
    return finalists;
  }

  Advice judge(Proposal proposal) {
    const RunResult& run = trials_.result(proposal.assignments);
    const RunResult& today = trials_.result({});
    proposal.flags = flags_for(proposal.assignments);
    if (proposal.kind == AdviceKind::users) {
      proposal.steps = {letter_to_user(proposal, run, today)};
    } else {
      std::ranges::move(steps_for(trials_.inputs(), proposal.assignments),
                        std::back_inserter(proposal.steps));
    }
    return judged(std::move(proposal), run, today);
  }

  /// Of each knob, only the best turn stays; but a free one is never hidden behind sjp.
  std::vector<Advice> judge(const Proposals& finalists) {
    try_out(finalists, judging_, "Judging");
    std::vector<Advice> all;
    for (const Proposal& proposal : finalists) {
      all.push_back(judge(proposal));
      parts_.push_back(proposal);
    }
    std::ranges::stable_sort(all, {}, [this](const Advice& one) {
      return std::pair(!one.holds(), trials_.cost(one.proposal.assignments));
    });
    std::vector<Advice> kept;
    for (Advice& one : all) {
      const auto is_rival = [&](const Advice& other) {
        return other.proposal.knob == one.proposal.knob && other.proposal.kind == one.proposal.kind;
      };
      if (std::ranges::none_of(kept, is_rival) &&
          (has_promise(one) || one.proposal.kind == AdviceKind::hardware))
        kept.push_back(std::move(one));
    }
    return kept;
  }

  /// The proposal made of those whose assignments it has.
  [[nodiscard]] Proposal combined(const Names& assignments,
                                  const std::vector<const Advice*>& helpful) const {
    Proposal sum = {.assignments = assignments};
    Names titles;
    for (const Advice* advice : helpful) {
      const Proposal& part =
          *std::ranges::find(parts_, advice->proposal.assignments, &Proposal::assignments);
      if (!std::ranges::all_of(part.assignments,
                               [&](const std::string& one) { return contains(assignments, one); }))
        continue;
      sum.kind = std::max(sum.kind, part.kind);
      titles.push_back(part.title);
      sum.steps.insert(sum.steps.end(), part.steps.begin(), part.steps.end());
    }
    sum.title = join(titles, ". ");
    return sum;
  }

  /// The best of the sums of those that hold alone, if it holds too.
  std::optional<Advice> best_sum(const std::vector<const Advice*>& helpful) {
    std::vector<Names> changes;
    changes.reserve(helpful.size());
    for (const Advice* advice : helpful) changes.push_back(advice->proposal.assignments);
    std::optional<Advice> best;
    if (!helpful.empty()) best = *helpful.front();
    for (const Names& sum : trials_.add_up({}, changes, "Combining")) {
      if (Advice advice = judge(combined(sum, helpful)); advice.holds()) best = std::move(advice);
    }
    return best;
  }

  /// Whether the first shortens the mean wait beyond chance, and by enough to matter.
  [[nodiscard]] bool is_clearly_better(const Advice& one, const Advice& other) const {
    const Names& assignments = one.proposal.assignments;
    const auto change =
        trials_.result(assignments)
            .change_from(trials_.result(other.proposal.assignments), &Metrics::mean_wait_s);
    return trials_.beats(assignments, other.proposal.assignments) && change && change->share < 0 &&
           is_difference(*change);
  }

  /// sjp is advised only where it does better than Slurm's own settings can.
  std::optional<Advice> best_set(const std::vector<Advice>& advice) {
    std::vector<const Advice*> free;
    std::vector<const Advice*> all;
    const auto ours = std::ranges::find_if(advice, [](const Advice& one) {
      return one.holds() && one.proposal.kind == AdviceKind::sjp;
    });
    for (const Advice& one : advice) {
      if (!one.holds() || !is_ours_to_set(one)) continue;
      if (one.proposal.kind == AdviceKind::slurm) free.push_back(&one);
      if (ours != advice.end() && (&one == &*ours || one.proposal.knob != ours->proposal.knob))
        all.push_back(&one);
    }
    std::optional<Advice> without_sjp = best_sum(free);
    std::optional<Advice> with_sjp = best_sum(all);
    return with_sjp && (!without_sjp || is_clearly_better(*with_sjp, *without_sjp)) ? with_sjp
                                                                                    : without_sjp;
  }

  /// Those that hold come first, by their gain; but a free line that does as well as sjp is ahead
  /// of it.
  void rank(Counsel& counsel) const {
    std::vector<Advice>& all = counsel.advice;
    std::ranges::stable_sort(
        all, {}, [](const Advice& one) { return std::pair(!one.holds(), one.mean_wait.share); });
    const auto first_of = [&all](AdviceKind kind) {
      return std::ranges::find(all, kind, [](const Advice& one) { return one.proposal.kind; });
    };
    const auto ours = first_of(AdviceKind::sjp);
    const auto free = first_of(AdviceKind::slurm);
    if (ours < free && free != all.end() && free->holds() && !is_clearly_better(*ours, *free))
      std::rotate(ours, free, free + 1);
  }

  /// These are shown, and never advised.
  Names costs_of_policy(const Evidence& site) {
    const PriorityPolicy& priority = today_.scenario.conf.priority;
    std::vector<std::pair<std::string, Names>> lifted;
    if (site.suffers_from({Cause::limit}))
      lifted.emplace_back("Without any caps", Names{"AccountingStorageEnforce=associations"});
    if (site.lacks_room() && priority.multifactor &&
        priority.weight_fairshare + priority.weight_qos > 0)
      lifted.emplace_back("Without priority by share or QOS",
                          Names{"PriorityWeightFairshare=0", "PriorityWeightQOS=0"});
    Names sentences;
    for (const auto& [without, assignments] : lifted) {
      trials_.try_out({assignments}, judging_, "Weighing the policy");
      const auto change =
          trials_.result(assignments).change_from(trials_.result({}), &Metrics::mean_wait_s);
      if (change && is_difference(*change))
        sentences.push_back(without + " the mean wait would be " + change_phrase(*change) + ".");
    }
    if (!sentences.empty())
      sentences.emplace_back("That is the site's policy, and so no part of the advice.");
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
  /// The finalists as they were proposed.
  Proposals parts_;
};

}  // namespace

Advising advise(const Inputs& inputs, std::size_t replicas, const std::optional<Validation>& fit,
                const BatchRunner& run_batch) {
  return Adviser(inputs, replicas, run_batch).run(with_fit(inputs, fit));
}

}  // namespace sjp
