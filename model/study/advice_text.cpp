#include "model/study/advice_text.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "model/study/gain.hpp"
#include "model/study/why_text.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

bool rounds_to_nothing(double share) { return std::abs(share) < 0.005; }

std::string course_of(const RelativeChange& change) {
  if (rounds_to_nothing(change.share)) return "stays as it is";
  const bool is_sure = change.significant != false;
  const char* const verb =
      change.share < 0 ? (is_sure ? "falls " : "may fall ") : (is_sure ? "rises " : "may rise ");
  return verb + share_text(std::abs(change.share));
}

std::string later_text(const RelativeChange::Interval& later) {
  const std::string best = share_text(-later.low);
  const std::string worst = share_text(std::abs(later.high));
  if (rounds_to_nothing(later.high)) return "Another period may save from nothing to " + best + ".";
  if (later.high > 0)
    return "Another period may lose as much as " + worst + ", or save as much as " + best + ".";
  return "Another period may save " + worst + " to " + best + ".";
}

}  // namespace

std::string hours_text(double hours) {
  const double size = std::abs(hours);
  if (size < 1) return counted(std::llround(60 * size), "minute");
  return size < 9.95 ? fmt::format("{:.1f} hours", size) : counted(std::llround(size), "hour");
}

std::string fit_text(const Fit& fit, bool is_synthetic) {
  if (is_synthetic) return "These jobs are synthetic, so the advice is for no real cluster.";
  if (!fit.recorded_s) {
    return "There are no recorded waits to check the replay against, so take its figures as a "
           "guide only.";
  }
  const std::string figures = fmt::format(
      "the jobs that started wait {} in it, against {} recorded",
      figure_text(fit.replayed_s, Unit::seconds), figure_text(*fit.recorded_s, Unit::seconds));
  return fit.is_good() ? "The replay fits the record: " + figures + "."
                       : "The replay fits the record badly: " + figures +
                             ". It misses something, and sjpsim validate shows where.";
}

std::string gain_text(const AdviceItem& item, const Fit& fit) {
  const std::string_view doubt = info_of(item.doubt).words;
  if (item.change > -0.005) {
    const std::string text =
        rounds_to_nothing(item.change)
            ? "It saves nothing"
            : fmt::format("It adds {} to the waiting", share_text(item.change));
    return item.doubt == Doubt::no_gain ? text + "." : fmt::format("{}, and {}.", text, doubt);
  }
  const std::string gain =
      fmt::format("It {} save {}, or {} of the {}",
                  fit.is_good() && item.holds() ? "should" : "might", hours_text(item.saved_hours),
                  share_text(-item.change), fit.recorded_s ? "recorded wait" : "waiting");
  return item.holds() ? gain + ". " + later_text(item.later)
                      : fmt::format("{}, but {}.", gain, doubt);
}

std::string uncapped_text(const AdviceItem& item) {
  if (!item.uncapped) return {};
  const double rise_s = item.uncapped->rise_s();
  if (std::abs(rise_s) < 1) return "Jobs that no cap held wait as long as before.";
  return fmt::format("Jobs that no cap held wait {} {} each.",
                     figure_text(std::abs(rise_s), Unit::seconds), rise_s < 0 ? "less" : "more");
}

std::string side_effects_text(const AdviceItem& item) {
  const std::string before = figure_text(item.longest.before_s, Unit::seconds);
  const std::string after = figure_text(item.longest.after_s, Unit::seconds);
  const bool is_alike =
      before == after || std::abs(item.longest.rise_s()) < noticeable_share * item.longest.before_s;
  Names sentences = {
      item.why_more,
      fmt::format("The mean over users {}, the wait weighted by work {}, and the longest {}.",
                  course_of(item.user_mean_wait), course_of(item.work_weighted_wait),
                  is_alike ? "stays near " + before : "goes from " + before + " to " + after),
      uncapped_text(item), item.who_loses};
  std::erase(sentences, "");
  return join(sentences, " ");
}

Names advice_verdict(const Advice& advice) {
  if (!advice.advised) {
    Names sentences = {
        fmt::format("Keep today's settings: of {} tried, no change to Slurm or sjp holds.",
                    counted(static_cast<std::int64_t>(advice.candidates), "candidate"))};
    const auto is_promising = [](const AdviceItem& item) {
      return item.kind <= AdviceKind::sjp && item.change < -0.1 && item.doubt == Doubt::chance;
    };
    if (const auto best = std::ranges::find_if(advice.items, is_promising);
        best != advice.items.end()) {
      sentences.push_back("One cut the mean wait by " + share_text(-best->change) +
                          ", but that may be chance. To find out, ask for more replicas with "
                          "--seeds.");
    }
    return sentences;
  }
  const AdviceItem& advised = *advice.advised;
  Names sentences = {advised.title + ".", gain_text(advised, advice.fit)};
  const auto is_sjp = [](const AdviceItem& one) {
    return one.holds() && one.kind == AdviceKind::sjp;
  };
  if (advised.kind == AdviceKind::slurm)
    sentences.insert(sentences.begin(), std::ranges::any_of(advice.items, is_sjp)
                                            ? "Slurm's own settings do as well as sjp here."
                                            : "This needs no new software.");
  return sentences;
}

}  // namespace sjp
