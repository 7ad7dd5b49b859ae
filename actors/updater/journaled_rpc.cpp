#include "actors/updater/journaled_rpc.hpp"

#include <utility>

namespace sjp::actors {

std::string Desk::call(std::string_view name, const std::function<void(Controller&)>& calls) {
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

std::string Desk::bar_to_writing() {
  if (asked_at_ && now() - *asked_at_ < std::chrono::seconds(1)) return bar_;
  bar_ = call("ping", [this](Controller& controller) { standby_ = !controller.is_active(); });
  if (bar_.empty() && standby_) bar_ = "the controller on this host is on standby";
  asked_at_ = now();
  return bar_;
}

void Desk::record(What what, ErrandPtr errand) {
  if (!links_.journal) return;
  links_.journal(
      {.events = {{links_.calendar.now(), std::move(what)}}, .errand = std::move(errand)});
}

void Desk::record_first(What intent, Sequel sequel) {
  if (!links_.journal) {
    sequel({});
    return;
  }
  // A restarted updater must not mistake the answer to a ticket of its former self for its own.
  ticket_ = std::max(ticket_, static_cast<std::uint64_t>(now().count())) + 1;
  links_.journal({.events = {{links_.calendar.now(), std::move(intent)}}, .ticket = ticket_});
  sequel_ = std::move(sequel);
  gives_up_at_ = now() + patience;
  if (journal_hangs_) give_up();
}

void Desk::on(const Recorded& recorded) {
  journal_hangs_ = false;
  if (busy() && recorded.ticket == ticket_) std::exchange(sequel_, nullptr)(recorded.error);
}

void Desk::give_up() {
  const std::string error = "the journal does not answer";
  journal_hangs_ = true;
  context_.report(Health{"journal", error});
  std::exchange(sequel_, nullptr)(error);
}

}  // namespace sjp::actors
