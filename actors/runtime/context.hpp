// What an actor knows of the system that runs it. Each actor is a plain class with
//
//   name      as `Status::restarts` has it
//   Accepts   the messages of its typed CAF interface, with an `on` for each
//   Links     its addresses of others, its ports, and whatever must outlive a restart
//
// and a constructor from its context and links, which must not throw. Any actor may also have an
// `on` for `Wake` and for `Configure`. An exception from an `on` restarts the actor: the object is
// built afresh, while its address and its mailbox stay.
#pragma once

#include "actors/runtime/messages.hpp"

namespace sjp::actors {

template <class... Messages>
struct MessageList {};

/// Another actor's address, for one type of message. One that is not wired drops what it gets.
template <class Message>
class Outbox {
 public:
  Outbox() = default;
  explicit Outbox(std::function<void(Message&&)> send) : send_(std::move(send)) {}

  void operator()(Message message) const {
    if (send_) send_(std::move(message));
  }
  explicit operator bool() const { return static_cast<bool>(send_); }

 private:
  std::function<void(Message&&)> send_;
};

class Context {
 public:
  Context() = default;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  virtual ~Context() = default;

  [[nodiscard]] virtual ActorId id() const = 0;
  [[nodiscard]] virtual Elapsed now() const = 0;
  [[nodiscard]] virtual bool is_restart() const = 0;

  /// Sets the actor's one alarm, which sends it `Wake`. `forever` clears it.
  virtual void wake_at(Elapsed time) = 0;

  /// The last `Configure`. An actor that accepts that message gets it after this has changed.
  [[nodiscard]] virtual const Configure& config() const = 0;
  [[nodiscard]] const Settings& settings() const { return *config().settings; }

  [[nodiscard]] virtual const Outbox<News>& monitor() const = 0;

  template <class Item>
  void report(Item item) const {
    if (monitor()) monitor()({std::move(item)});
  }
};

[[nodiscard]] inline RunMode run_mode_of(const Configure& config, DisableSwitch* disable) {
  const GeneralSettings& general = config.settings->general;
  return {.mode = general.mode,
          .paused = config.paused,
          .disabled = disable != nullptr && disable->is_on(general.disable_file),
          .stopping = config.stopping};
}

}  // namespace sjp::actors
