#pragma once

#include "io/slurm/jobs.hpp"

namespace sjp::slurm {

/// `Controller::read`. It asks only for what has changed since its last replies.
class SnapshotReader {
 public:
  Snapshot read(ReadPlan plan, Time now);
  /// The controller's slurm.conf, once there has been a read.
  [[nodiscard]] std::string conf_path() const { return std::string(text_of(conf_->slurm_conf)); }

 private:
  /// The `last_update` of the replies in hand. With zero the controller sends all.
  struct Stamps {
    time_t conf = 0;
    time_t partitions = 0;
    time_t reservations = 0;
    time_t jobs = 0;
    time_t nodes = 0;
  };

  /// Null where nothing has changed, or nothing was asked.
  struct Replies {
    JobsReply jobs;
    ConfReply conf;
    PartitionsReply partitions;
    ReservationsReply reservations;
    NodesReply nodes;
    std::optional<Accounting> accounting;
  };

  [[nodiscard]] Replies ask(ReadPlan plan, const Stamps& held) const;
  void take_in(Replies replies);

  Stamps stamps_;
  Time plans_made_at_ = never;
  // The cluster is made of these three, and any one of them may change alone.
  ConfReply conf_;
  PartitionsReply partitions_;
  NodeList nodes_;
  JobReader jobs_;
  Snapshot last_;
};

}  // namespace sjp::slurm
