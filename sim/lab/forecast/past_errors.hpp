// Turns a guess into a forecast, by how guesses like it have erred.
#pragma once

#include "model/answer/start_forecast.hpp"
#include "sim/lab/forecast/guess.hpp"

namespace sjp {

/// An error is the logarithm of the real wait over the guessed one. The likely start corrects a
/// guess by the median error of like guesses. The range has the middle 8 in 10 of the errors of the
/// jobs that had to wait, and is wider for a guess that turns more on run times.
class PastErrors {
 public:
  /// In order of `made_at`. The job started at `left_at`, or was cancelled, or `never` left.
  void add(const Guess& guess, Time left_at, bool has_started);

  /// It uses no guess and no outcome of `guess.made_at` or later.
  [[nodiscard]] StartForecast forecast(const Guess& guess) const;
  /// Much quicker for many of one moment, since those that are nearly alike share their errors.
  [[nodiscard]] std::vector<StartForecast> forecasts(std::span<const Guess> guesses) const;

  /// What became of the jobs after then is not known.
  void know_until(Time at) { known_until_ = at; }

 private:
  struct Past {
    Guess guess;
    Time left_at = never;
    bool has_started = false;
    /// The logarithms of its wait to come and of that so far, and the scales of its errors.
    double size = 0;
    double age = 0;
    double down = 1;
    double up = 1;
  };
  struct Errors;

  [[nodiscard]] static Past past_of(const Guess& guess);
  [[nodiscard]] Errors errors_like(const Past& own) const;
  [[nodiscard]] static StartForecast forecast_by(const Errors& errors, const Past& own);

  std::vector<Past> past_;
  Time known_until_ = never;
};

}  // namespace sjp
