#include "actors/updater/journaled_rpc.hpp"

#include <utility>

namespace sjp::actors {

std::string JournaledRpc::call(std::string_view name,
                               const std::function<void(Controller&)>& calls) {
  const Elapsed began_at = now();
  std::string failure;
  try {
    calls(links_.controller);
  } catch (const Error& error) {
    failure = error.what();
  }
  const Elapsed took = now() - began_at;
  context_.report(Timed{name, took, !failure.empty()});
  if (failure.empty() && took > Elapsed(0)) links_.poller({took});
  return failure;
}

std::string JournaledRpc::bar_to_writing() {
  if (asked_at_ && now() - *asked_at_ < std::chrono::seconds(1)) return bar_;
  bar_ = call("ping", [this](Controller& controller) { standby_ = !controller.is_active(); });
  if (bar_.empty() && standby_) bar_ = "the controller on this host is on standby";
  asked_at_ = now();
  return bar_;
}

void JournaledRpc::record(What what) {
  if (links_.journal) links_.journal({.events = {{links_.calendar.now(), std::move(what)}}});
}

void JournaledRpc::record_first(What intent, Continuation continuation) {
  if (!links_.journal) {
    continuation({});
    return;
  }
  // A restarted updater must not mistake the answer to a ticket of its former self for its own.
  ticket_ = std::max(ticket_, static_cast<std::uint64_t>(now().count())) + 1;
  links_.journal({.events = {{links_.calendar.now(), std::move(intent)}}, .ticket = ticket_});
  continuation_ = std::move(continuation);
  gives_up_at_ = now() + patience;
  if (journal_hangs_) give_up();
}

void JournaledRpc::on(const Recorded& recorded) {
  journal_hangs_ = false;
  if (busy() && recorded.ticket == ticket_) std::exchange(continuation_, nullptr)(recorded.error);
}

void JournaledRpc::give_up() {
  const std::string error = "the journal does not answer";
  journal_hangs_ = true;
  context_.report(Health{Part::journal, error});
  std::exchange(continuation_, nullptr)(error);
}

}  // namespace sjp::actors
