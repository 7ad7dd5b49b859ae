// The only actor that writes to Slurm. It does one thing to each `Wake`, so that a pause or a stop
// gets in between any two.
#pragma once

#include <list>

#include "actors/updater/job_writer.hpp"
#include "actors/updater/qos_writer.hpp"

namespace sjp::actors {

class Updater {
 public:
  static constexpr std::string_view name = "updater";
  using Accepts = MessageList<Proposal, Batch, StartPulse, EndPulse, Recorded, Recovered>;
  struct Memory {
    JobWriter::Memory jobs;
    QosWriter::Memory caps;
    bool heard_from_journal = false;
    /// A list, since tasks point to them.
    std::list<OpenCommand> commands;
  };
  struct Links {
    JournaledRpc::Links rpc;
    JobWriter::Links jobs;
    Memory memory;
  };

  Updater(Context& context, Links& links);

  void on(Wake);
  void on(const Configure&);
  void on(Proposal proposal);
  void on(Batch batch);
  void on(StartPulse pulse);
  void on(EndPulse);
  void on(const Recorded& recorded);
  void on(const Recovered& recovered);

 private:
  /// After every message: answers the commands that are done, reports, and sets the alarm.
  void carry_on();
  void answer_commands();

  Context& context_;
  const Links& links_;
  Memory& memory_;
  JournaledRpc rpc_;
  JobWriter jobs_;
  QosWriter caps_;
  Elapsed next_ping_at_;
  bool caps_go_next_ = true;
};

}  // namespace sjp::actors
