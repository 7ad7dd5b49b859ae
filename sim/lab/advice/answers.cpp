#include "sim/lab/advice/answers.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "model/study/why_text.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr double main_share = 0.1;

bool cures(const AdviceCandidate& candidate, Cause cause) {
  return std::ranges::count(candidate.cures, cause) > 0;
}

/// What would let a later run explain more.
std::string what_to_capture(const SiteToday& site) {
  const auto lacks = [&](auto field) { return std::ranges::none_of(site.trace.jobs, field); };
  Names missing;
  if (lacks(&TraceJob::node_list)) missing.emplace_back("NodeList");
  if (lacks(&TraceJob::reason)) missing.emplace_back("Reason");
  if (!site.trace.has_eligible) missing.emplace_back("Eligible");
  if (lacks([](const TraceJob& job) { return job.asked.mem_mb > 0; }))
    missing.emplace_back("the jobs' memory");
  if (site.today.accounting.associations.empty()) missing.emplace_back("the associations' limits");
  if (site.today.outages.empty() && site.today.reservations.empty())
    missing.emplace_back("outages and reservations");

  std::string text = "No replay can cure what it does not understand.";
  if (site.trace.is_partial) return text + " Have an operator make a whole capture.";
  if (!missing.empty()) {
    text += " The files lack " + join(missing, ", ") +
            ". Run sjpsim capture on the cluster, which gets all that Slurm has kept.";
  } else {
    text += " Slurm keeps no more of it. sjpd, in observe mode, would journal the live causes.";
  }
  return site.why.inferred.empty() ? text : text + " sjpsim why has guesses for you to confirm.";
}

/// For a cause that no setting reaches.
std::string_view why_none_can(Cause cause) {
  switch (cause) {
    case Cause::throttle:
      return "That is the users' own choice, and no setting changes it.";
    case Cause::never_starts:
      return "Only a person can end that wait, and sjpsim why names the limit behind it.";
    case Cause::licenses:
      return "Only more licences would help.";
    case Cause::outage:
      return "Only fewer outages would help much.";
    case Cause::full:
      return "No setting makes room on a full cluster.";
    case Cause::latency:
      return "A shorter delay would cost the controller more than it saves.";
    default:
      return "We know of no safe change for it here.";
  }
}

CauseAnswer answer_for(const SiteToday& site, Cause cause, const AdviceCandidates& tried,
                       const std::vector<Judged>& ranked_items) {
  CauseAnswer answer = {.cause = cause, .share = site.why.wait_s.share_of(cause)};
  const auto best = std::ranges::find_if(
      ranked_items, [cause](const Judged& one) { return cures(one.candidate, cause); });
  const auto count = std::ranges::count_if(tried, [&](auto& one) { return cures(one, cause); });
  Names sentences;
  if (cause == Cause::unexplained) {
    sentences = {what_to_capture(site)};
  } else if (best != ranked_items.end() && best->item.holds()) {
    answer.cure = best->item.name;
    sentences = {fmt::format("Item {} is its best cure.", best - ranked_items.begin() + 1)};
  } else if (count == 0 || cause == Cause::full || cause == Cause::outage) {
    sentences = {std::string(why_none_can(cause))};
  }
  if (answer.cure.empty() && count > 0)
    sentences.push_back("Of " + counted(count, "change") + " tried against it, none holds.");

  const Names remarks = cause == Cause::limit       ? remarks_on_caps(site)
                        : cause == Cause::partition ? remarks_on_listing(site)
                                                    : Names();
  sentences.insert(sentences.end(), remarks.begin(), remarks.end());
  if (cause == Cause::memory && !site.trace.synthetic &&
      std::ranges::none_of(site.trace.jobs, &TraceJob::used_mb))
    sentences.emplace_back("The trace has no MaxRSS, so smaller requests were not tried.");
  answer.text = join(sentences, " ");
  return answer;
}

}  // namespace

std::vector<CauseAnswer> answers_for(const SiteToday& site, const AdviceCandidates& tried,
                                     const std::vector<Judged>& ranked_items) {
  std::vector<CauseAnswer> answers;
  for (const CauseInfo& info : ranked(site.why.wait_s)) {
    if (site.why.wait_s.share_of(info.cause) >= main_share)
      answers.push_back(answer_for(site, info.cause, tried, ranked_items));
  }
  return answers;
}

std::string why_it_saves_more(const SiteToday& site, const Judged& one) {
  const double share = site.share_of(one.candidate.cures);
  if (-one.item.change < share + 0.03) return {};
  return "Its cause has only " + share_text(share) +
         " of the waiting, but a job that starts sooner also ends sooner, and is out of the way "
         "when others would have had to wait for it.";
}

}  // namespace sjp
