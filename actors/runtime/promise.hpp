// Requests. A message with a member `promise` is one, and every answer has a member `error`.
#pragma once

#include <functional>
#include <memory>
#include <utility>

namespace sjp::actors {

inline constexpr const char* cut_short = "it was cut short: an actor failed, or sjpd is stopping";

/// The duty to answer a request. It never leaves the actor that was asked. One that is dropped
/// unanswered, as when that actor throws, answers with an error; CAF 0.17's own would stay silent.
template <class Value>
class Promise {
 public:
  using Answer = Value;

  Promise() = default;
  explicit Promise(std::function<void(Answer)> deliver) : state_(std::make_shared<State>()) {
    state_->deliver = std::move(deliver);
  }

  void operator()(Answer answer) const {
    if (*this) std::exchange(state_->deliver, nullptr)(std::move(answer));
  }
  /// Whether someone waits for the answer.
  explicit operator bool() const { return state_ && state_->deliver; }

 private:
  struct State {
    ~State() {
      if (deliver) deliver({.error = cut_short});
    }
    std::function<void(Answer)> deliver;
  };

  /// Shared only because a `std::function` that captures the promise must be copyable.
  std::shared_ptr<State> state_;
};

template <class Message>
using AnswerTo = decltype(Message::promise)::Answer;

/// Another actor's address, for one type of request. The function runs once, on the actor that
/// asked, when the answer is there.
template <class Message>
using Requests = std::function<void(Message, std::function<void(AnswerTo<Message>)>)>;

}  // namespace sjp::actors
