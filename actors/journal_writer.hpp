// The journal's actor: it notes what it sees of jobs, and stores what the others send it. It
// alone waits on the disk.
#pragma once

#include "actors/runtime/context.hpp"
#include "model/daemon/queue_diff.hpp"

namespace sjp::actors {

class JournalWriter {
 public:
  static constexpr std::string_view name = "journal";
  using Accepts = MessageList<ViewUpdate, Record, Flush>;
  struct Links {
    Journal* journal = nullptr;
    Outbox<Subscribe> builder;
    Outbox<Recorded> recorded;
    Outbox<Recovered> recovered;
  };

  JournalWriter(Context& context, const Links& links);

  /// Reads back what earlier runs left, until that succeeds.
  void on(Wake);
  void on(const ViewUpdate& update);
  void on(const Record& record);
  void on(const Flush& flush) { flush.promise({}); }

 private:
  /// Returns the error, or nothing.
  std::string store(std::span<const Event> events);

  Context& context_;
  const Links& links_;
  bool has_tried_recovery_ = false;
  Time seen_until_ = 0;
  std::optional<Sighting> last_;
  Elapsed next_sample_at_{0};
};

}  // namespace sjp::actors
