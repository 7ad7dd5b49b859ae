// The steps for each place that a change can touch.
#pragma once

#include "model/study/steps.hpp"
#include "sim/lab/change/cases.hpp"

namespace sjp {

/// A change, and the site before and after it.
struct Passage {
  const SlurmConfText& conf;
  const Change& change;
  const Scenario& before;
  const Scenario& after;
  /// As in `Inputs`.
  bool has_sjp;

  /// The same, for further edits that the change needs.
  [[nodiscard]] Passage of(const Change& edits) const {
    return {conf, edits, before, after, has_sjp};
  }
};

[[nodiscard]] Steps limit_steps(const Passage& passage);
[[nodiscard]] Steps conf_steps(const Passage& passage);
[[nodiscard]] Steps lua_steps(const Passage& passage);
[[nodiscard]] Steps sjp_steps(const Passage& passage);

/// The steps of `more` come last, and are the first to be taken back.
void operator+=(Steps& steps, Steps more);
[[nodiscard]] StepGroup as_root(Names commands);

}  // namespace sjp
