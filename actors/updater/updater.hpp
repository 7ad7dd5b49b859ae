// The only actor that writes to Slurm. It does one thing to each `Wake`, so that a pause or a stop
// gets in between any two.
#pragma once

#include "actors/updater/job_writer.hpp"
#include "actors/updater/qos_writer.hpp"
#include "model/pending/limits/qos_boost.hpp"

namespace sjp::actors {

class Updater {
 public:
  static constexpr std::string_view name = "updater";
  using Accepts = MessageList<Proposal, StartPulse, EndPulse, Recorded, Recovered>;
  struct Memory {
    JobWriter::Memory jobs;
    QosWriter::Memory caps;
    bool heard_from_journal = false;
  };
  struct Links {
    JournaledRpc::Links rpc;
    Memory& memory;
    JobWriter::Links jobs;
  };

  Updater(Context& context, const Links& links);

  void on(Wake);
  void on(const Configure&);
  void on(Proposal proposal);
  void on(StartPulse pulse);
  void on(EndPulse);
  void on(const Recorded& recorded);
  void on(const Recovered& recovered);

 private:
  /// After every message: answers the errands that are done, reports, and sets the alarm.
  void carry_on();

  Context& context_;
  const Links& links_;
  Memory& memory_;
  JournaledRpc rpc_;
  JobWriter jobs_;
  QosWriter caps_;
  /// Those that wait for what an earlier run left, and for caps to be lowered.
  std::vector<ErrandPtr> errands_;
  Elapsed next_ping_at_;
  bool caps_go_next_ = true;
};

}  // namespace sjp::actors
