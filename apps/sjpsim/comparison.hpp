// The runs that the flags ask for, done.
#pragma once

#include "apps/sjpsim/report_maker.hpp"
#include "model/study/summary_text.hpp"

namespace sjp {

class Comparison {
 public:
  /// It reads the inputs, replays them, prints the warnings and writes `--jobs-out`.
  explicit Comparison(const Flags& flags);

  void write_report() { report_.write(study, cases_, subject_of(study.runs), batches_); }

  /// Its verdict is left to the command.
  Study study;

 private:
  LoadedInputs loaded_;
  std::vector<Case> cases_;
  Batches batches_;
  ReportMaker report_;
};

}  // namespace sjp
