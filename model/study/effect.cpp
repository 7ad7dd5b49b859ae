#include "model/study/effect.hpp"

#include <fmt/core.h>
#include <cmath>

#include "model/study/advice_text.hpp"
#include "model/study/gain.hpp"
#include "model/study/why_text.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::size_t most_users_named = 3;

std::string delayed_text(const std::vector<Loser>& delayed, bool in_force) {
  if (delayed.empty())
    return in_force ? "It delayed no user noticeably."
                    : "It would have delayed no user noticeably.";
  Names named;
  for (const Loser& one : std::span(delayed).first(std::min(delayed.size(), most_users_named))) {
    named.push_back(fmt::format("{} (+{} a job{})", one.name,
                                figure_text(one.difference_s.mean, Unit::seconds),
                                one.is_sure ? "" : ", perhaps by chance"));
  }
  return fmt::format("It {} {}{} {}.", in_force ? "delayed" : "would have delayed",
                     counted(std::ssize(delayed), "user"),
                     delayed.size() > named.size() ? ", most of all" : ":", join(named, ", "));
}

}  // namespace

Effect effect_of(const RunResult& with, const RunResult& without, const Fit& fit) {
  const BeforeAndAfter wait = {without.mean(&Metrics::mean_wait_s),
                               with.mean(&Metrics::mean_wait_s)};
  return {.fit = fit,
          .wait = wait,
          .saved_hours = -wait.rise_s() * with.mean(&Metrics::jobs) / hour_s,
          .change = with.change_or_none(without, &Metrics::mean_wait_s),
          .user_change = with.change_or_none(without, &Metrics::user_mean_wait_s),
          .delayed = losers_by(Grouping::user, with, without)};
}

Names effect_sentences(const Effect& effect, bool in_force) {
  const std::string waits = fmt::format("The mean wait is {} with it, and {} without.",
                                        figure_text(effect.wait.after_s, Unit::seconds),
                                        figure_text(effect.wait.before_s, Unit::seconds));
  const std::string sjp = in_force ? "sjp " : "With its present settings, sjp would have ";
  if (std::abs(effect.wait.rise_s()) < 0.5)
    return {sjp + "made no difference to the mean wait.", delayed_text(effect.delayed, in_force)};
  std::string first = sjp + (effect.saved_hours > 0 ? "saved " : "added ") +
                      hours_text(effect.saved_hours) + " of waiting";
  if (effect.wait.before_s > 0) first += ", or " + share_text(std::abs(effect.change.share));
  first += effect.change.significant == false ? ", which may be chance." : ".";
  return {first, waits, delayed_text(effect.delayed, in_force)};
}

}  // namespace sjp
