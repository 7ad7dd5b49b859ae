#include "sim/lab/forecast/past_errors.hpp"

#include <cmath>
#include <numbers>

namespace sjp {
namespace {

/// Added to each wait, so that seconds against minutes make no large error.
constexpr double slack_s = 120;
constexpr double longest_s = 365.0 * day_s;
constexpr double covered_share = 0.8;
/// Guesses are taken to be alike within this, in their logarithms.
constexpr double grain = 0.25;

double log_of(Seconds wait_s) {
  return std::log(std::min(static_cast<double>(wait_s), longest_s) + slack_s);
}

double nearness(double apart) { return 1 / ((1 + (apart * apart)) * (1 + (apart * apart))); }

struct WeighedError {
  double error = 0;
  double weight = 0;
  /// Otherwise the job still waited, or was cancelled, and the error is at least that.
  bool is_whole = true;
};

/// Kaplan and Meier's estimate, of errors in ascending order.
double quantile_of(const std::vector<WeighedError>& errors, double share) {
  double at_risk = 0;
  for (const WeighedError& one : errors) at_risk += one.weight;
  double beyond = 1;
  for (const WeighedError& one : errors) {
    if (one.is_whole) beyond *= 1 - (one.weight / at_risk);
    if (beyond <= 1 - share) return one.error;
    at_risk -= one.weight;
  }
  // What has waited longer than any that has started is taken to wait as long again.
  return errors.back().error + std::numbers::ln2;
}

bool has_room(const Guess& guess) { return guess.long_wait_s <= minute_s; }

/// What stands in for past errors until there are some: it weighs as much as two of them.
std::vector<WeighedError> errors_by_default(const Guess& guess) {
  constexpr std::array normal_deciles = {-1.64, -1.04, -0.67, -0.39, -0.13,
                                         0.13,  0.39,  0.67,  1.04,  1.64};
  // A job that has to wait though it had room is held by something that the model lacks.
  const double shift = has_room(guess) ? log_of(20 * minute_s) - log_of(0) : 0;
  std::vector<WeighedError> errors;
  errors.reserve(normal_deciles.size());
  for (const double deviation : normal_deciles) errors.push_back({shift + (1.2 * deviation), 0.2});
  return errors;
}

}  // namespace

struct PastErrors::Errors {
  double median = 0;
  /// By their scales. The first has the middle 8 in 10, and each other lies lower than the last.
  std::array<std::pair<double, double>, 5> ranges{};
};

PastErrors::Past PastErrors::past_of(const Guess& guess) {
  const double size = log_of(guess.wait_s);
  return {.guess = guess,
          .size = size,
          .age = log_of(guess.waited_s),
          .down = 1 + (0.5 * std::max(size - log_of(guess.short_wait_s), 0.0)),
          .up = 1 + (0.25 * std::max(log_of(guess.long_wait_s) - size, 0.0))};
}

void PastErrors::add(const Guess& guess, Time left_at, bool has_started) {
  if (guess.wait_s == unlimited) return;
  Past& one = past_.emplace_back(past_of(guess));
  one.left_at = left_at;
  one.has_started = has_started;
}

PastErrors::Errors PastErrors::errors_like(const Past& own) const {
  constexpr std::size_t most_errors = 1000;
  constexpr std::size_t most_seen = 20 * most_errors;
  /// A guess counts half as much as the 300th after it.
  constexpr double fading = 0.9977;
  constexpr double of_other_user = 0.25;
  /// A real wait grows less than its guess does.
  constexpr double regression = 0.3;
  const Time now = std::min(own.guess.made_at, known_until_);
  std::vector<WeighedError> all = {{.error = 0, .weight = 3}};
  std::vector<WeighedError> of_waiting = errors_by_default(own.guess);
  double weight_in_all = 1;
  double weight_in_waiting = 1;
  auto one =
      std::ranges::lower_bound(past_, now, {}, [](const Past& it) { return it.guess.made_at; });
  for (std::size_t seen = 0;
       one != past_.begin() && seen < most_seen && of_waiting.size() < most_errors; ++seen) {
    --one;
    const Seconds wait_s = std::min(one->left_at, now) - one->guess.made_at;
    const bool had_to_wait = one->guess.waited_s + wait_s > least_real_wait_s;
    if (!had_to_wait && seen >= most_errors) continue;
    const double likeness = nearness(one->size - own.size) * nearness((one->age - own.age) / 2) *
                            (one->guess.user == own.guess.user ? 1 : of_other_user);
    const double error = log_of(wait_s) - one->size + (regression * (one->size - own.size));
    const bool is_whole = one->has_started && one->left_at < now;
    if (seen < most_errors) all.push_back({error, likeness * (weight_in_all *= fading), is_whole});
    if (had_to_wait)
      of_waiting.push_back({error / (error < 0 ? one->down : one->up),
                            likeness * (weight_in_waiting *= fading), is_whole});
  }
  std::ranges::sort(all, {}, &WeighedError::error);
  std::ranges::sort(of_waiting, {}, &WeighedError::error);
  Errors errors = {quantile_of(all, 0.5)};
  double below = (1 - covered_share) / 2;
  const double step = below / static_cast<double>(errors.ranges.size() - 1);
  for (auto& range : errors.ranges) {
    range = {quantile_of(of_waiting, std::max(below, 0.001)),
             quantile_of(of_waiting, below + covered_share)};
    below -= step;
  }
  return errors;
}

StartForecast PastErrors::forecast_by(const Errors& errors, const Past& own) {
  const auto at = [&](double error) {
    const double wait_s = std::clamp(std::exp(own.size + error) - slack_s, 0.0, longest_s);
    return own.guess.made_at + Seconds{std::llround(wait_s)};
  };
  const auto scaled = [&](double error) { return at(error * (error < 0 ? own.down : own.up)); };
  const Time likely_at = at(errors.median);
  // The range must hold the likely start. If it has to begin sooner for that, it ends sooner too.
  const auto range = std::ranges::find_if(
      errors.ranges, [&](const auto& one) { return scaled(one.first) <= likely_at; });
  const auto [early, late] = range == errors.ranges.end() ? errors.ranges.back() : *range;
  return {std::min(scaled(early), likely_at), likely_at, std::max(scaled(late), likely_at)};
}

StartForecast PastErrors::forecast(const Guess& guess) const {
  return forecasts({&guess, 1}).front();
}

std::vector<StartForecast> PastErrors::forecasts(std::span<const Guess> guesses) const {
  std::map<std::tuple<UserKey, double, double, bool>, Errors> known;
  std::vector<StartForecast> all;
  for (const Guess& guess : guesses) {
    StartForecast& forecast = all.emplace_back();
    if (guess.wait_s == unlimited) continue;
    const Past own = past_of(guess);
    Past like = own;
    like.size = grain * std::round(own.size / grain);
    like.age = std::round(own.age);
    const auto [found, is_new] =
        known.try_emplace({guess.user, like.size, like.age, has_room(guess)});
    if (is_new) found->second = errors_like(like);
    forecast = forecast_by(found->second, own);
  }
  return all;
}

}  // namespace sjp
