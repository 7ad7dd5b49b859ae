// Every call to CAF. It is written for 0.17; a port to 1.x changes this file alone.
#pragma once

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scheduler/test_coordinator.hpp>
#include <caf/send.hpp>
#include <caf/typed_actor.hpp>
#include <caf/typed_event_based_actor.hpp>
#include <set>

#include "actors/runtime/context.hpp"
#include "actors/runtime/graph_options.hpp"

namespace sjp::actors {

/// Messages never leave the process, so CAF need not know how to serialise what is in here.
template <class Message>
struct Letter {
  Message message;
};

}  // namespace sjp::actors

template <class Message>
struct caf::allowed_unsafe_message_type<sjp::actors::Letter<Message>> : std::true_type {};

namespace sjp::actors {

/// The actor system and its clock.
class Runtime {
 public:
  /// With a thread for each actor, one that blocks in a call stalls no other.
  Runtime(const GraphOptions& options, std::size_t threads)
      : options_(options), system_(configured(config_, options, threads)), origin_(clock().now()) {}

  [[nodiscard]] const GraphOptions& options() const { return options_; }
  [[nodiscard]] caf::actor_system& system() { return system_; }

  [[nodiscard]] Elapsed now() {
    const auto real = clock().now() - origin_;
    if (options_.speed == 1) return std::chrono::floor<Elapsed>(real);
    return std::chrono::floor<Elapsed>(real * options_.speed);
  }

  /// Timers for one moment run out in the order of `rank`, whenever they were set. That is what
  /// makes a run that skips polls equal to one that does not.
  template <class Handle, class Message>
  void send_at(Elapsed time, int rank, const Handle& to, Message message) {
    auto letter = caf::make_mailbox_element(nullptr, caf::make_message_id(), {},
                                            Letter<Message>{std::move(message)});
    clock().schedule_message(point_of(time) + std::chrono::nanoseconds(rank),
                             caf::actor_cast<caf::strong_actor_ptr>(to), std::move(letter));
  }

  /// On the virtual clock. All that one timer sets off is done before the next runs out.
  void run_until(Elapsed time) {
    auto& scheduler = virtual_scheduler();
    auto& timers = scheduler.clock();
    timers.current_time = std::max(timers.current_time, point_of(time));
    scheduler.run();
    while (timers.has_pending_timeout() &&
           timers.schedule().begin()->first < point_of(time + Elapsed(1))) {
      timers.trigger_timeout();
      scheduler.run();
    }
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  void spend(Elapsed time) { virtual_scheduler().clock().current_time += time; }

  /// From a handler. An exception must not unwind through CAF, so `run_until` throws it.
  void note_failure() {
    if (!options_.restarts_actors && !failure_) failure_ = std::current_exception();
  }

  /// For what looks into an actor from outside, which on real threads would be a race.
  void require_virtual_clock() const {
    if (!options_.virtual_clock) throw std::logic_error("this works only on the virtual clock");
  }

  /// Once every actor has been told to exit.
  void await_exits() {
    if (options_.virtual_clock) virtual_scheduler().run();
    system_.await_all_actors_done();
  }

 private:
  static caf::actor_system_config& configured(caf::actor_system_config& config,
                                              const GraphOptions& options, std::size_t threads) {
    // CAF's default, work stealing, wakes idle threads a hundred times a second.
    config.set("scheduler.policy",
               options.virtual_clock ? caf::atom("testing") : caf::atom("sharing"));
    config.set("scheduler.max-threads", threads);
    return config;
  }

  caf::actor_clock& clock() { return system_.clock(); }
  caf::scheduler::test_coordinator& virtual_scheduler() {
    require_virtual_clock();
    return static_cast<caf::scheduler::test_coordinator&>(system_.scheduler());
  }

  [[nodiscard]] caf::actor_clock::time_point point_of(Elapsed time) const {
    if (options_.speed == 1) return origin_ + time;
    return origin_ + std::chrono::ceil<Elapsed>(time / options_.speed);
  }

  GraphOptions options_;
  caf::actor_system_config config_;
  caf::actor_system system_;
  caf::actor_clock::time_point origin_;
  std::exception_ptr failure_;
};

/// A timer has run out. CAF cannot cancel one, so the alarm may have moved since.
struct Ring {
  Elapsed set_for{0};
};

template <class Message>
struct Signature : std::type_identity<caf::reacts_to<Letter<Message>>> {};

template <class Message>
  requires requires { typename AnswerTo<Message>; }
struct Signature<Message>
    : std::type_identity<
          typename caf::replies_to<Letter<Message>>::template with<Letter<AnswerTo<Message>>>> {};

struct Seat {
  Runtime& runtime;
  ActorId id = 0;
  const Configure& config;
};

template <class Actor, class Accepted = typename Actor::Accepts>
class Supervised;

/// One typed CAF actor around an `Actor`, which it restarts when that throws.
template <class Actor, class... Messages>
class Supervised<Actor, MessageList<Messages...>> final : Context {
 public:
  explicit Supervised(const Seat& seat)
      : runtime_(seat.runtime),
        id_(seat.id),
        config_(seat.config),
        handle_(runtime_.system().spawn<Shell>(this)) {}

  [[nodiscard]] ActorId id() const override { return id_; }
  [[nodiscard]] const auto& handle() const { return handle_; }

  /// Before any actor starts.
  void link(typename Actor::Links links, Outbox<News> monitor) {
    links_.emplace(std::move(links));
    monitor_ = std::move(monitor);
  }
  void start() { send(Ring{forever}); }
  void exit() { caf::anon_send_exit(handle_, caf::exit_reason::user_shutdown); }

  /// CAF checks at compile time that the actor accepts the message.
  template <class Message>
  void send(Message message) const {
    caf::anon_send(handle_, Letter<Message>{std::move(message)});
  }
  template <class Message>
  [[nodiscard]] Outbox<Message> inbox() const {
    return Outbox<Message>([this](Message&& message) { send(std::move(message)); });
  }

  /// For this actor to send requests to the other.
  template <class Message, class Other>
  [[nodiscard]] Requests<Message> asking(const Other& other) {
    using Answer = AnswerTo<Message>;
    return [this, &other](Message message, const std::function<void(Answer)>& then) {
      shell_->request(other.handle(), caf::infinite, Letter<Message>{std::move(message)})
          .then([this,
                 then](Letter<Answer>& answer) { guard([&] { then(std::move(answer.message)); }); },
                [this, then](caf::error&) { guard([&] { then({.error = cut_short}); }); });
    };
  }

  [[nodiscard]] Elapsed alarm() const {
    runtime_.require_virtual_clock();
    return alarm_;
  }
  [[nodiscard]] const typename Actor::Links& links() const {
    runtime_.require_virtual_clock();
    return *links_;
  }

 private:
  using Handle = caf::typed_actor<caf::reacts_to<Letter<Ring>>, caf::reacts_to<Letter<Configure>>,
                                  typename Signature<Messages>::type...>;

  class Shell final : public Handle::base {
   public:
    Shell(caf::actor_config& config, Supervised* owner) : Handle::base(config), owner_(*owner) {
      owner_.shell_ = this;
    }

    typename Handle::behavior_type make_behavior() override {
      return {[this](Letter<Ring>& letter) { owner_.ring(letter.message); },
              [this](Letter<Configure>& letter) { owner_.adopt(letter.message); },
              [this](Letter<Messages>& letter) { return receive(letter.message); }...};
    }

   private:
    template <class Message>
    auto receive(Message& message) {
      if constexpr (requires { typename AnswerTo<Message>; }) {
        using Answer = AnswerTo<Message>;
        auto response = this->template make_response_promise<Letter<Answer>>();
        if (response.pending()) {
          message.promise = Promise<Answer>([response](Answer answer) mutable {
            response.deliver(Letter<Answer>{std::move(answer)});
          });
        }
        owner_.deliver(std::move(message));
        return response;
      } else {
        owner_.deliver(std::move(message));
      }
    }

    Supervised& owner_;
  };

  [[nodiscard]] Elapsed now() const override { return runtime_.now(); }
  [[nodiscard]] bool is_restart() const override { return has_failed_; }
  [[nodiscard]] const Configure& config() const override { return config_; }
  [[nodiscard]] const Outbox<News>& monitor() const override { return monitor_; }

  void wake_at(Elapsed time) override {
    alarm_ = time < forever ? std::max(time, now()) : forever;
    if (alarm_ == forever || (!timers_.empty() && *timers_.begin() <= alarm_)) return;
    timers_.insert(alarm_);
    runtime_.send_at(alarm_, id_, handle_, Ring{alarm_});
  }

  void ring(Ring ring) {
    timers_.erase(ring.set_for);
    if (!actor_) {
      actor_.emplace(static_cast<Context&>(*this), *links_);
    } else if (alarm_ > now()) {
      wake_at(alarm_);
    } else {
      alarm_ = forever;
      deliver(Wake{});
    }
  }

  void adopt(Configure& config) {
    config_ = std::move(config);
    deliver(config_);
  }

  template <class Message>
  void deliver(Message&& message) {
    if (!actor_) actor_.emplace(static_cast<Context&>(*this), *links_);
    if constexpr ((std::is_same_v<Message, Messages> || ...) ||
                  requires { actor_->on(std::forward<Message>(message)); }) {
      guard([&] { actor_->on(std::forward<Message>(message)); });
    }
  }

  template <class Handler>
  void guard(Handler handler) {
    try {
      handler();
    } catch (const std::exception& failure) {
      runtime_.note_failure();
      report(Restarted{Actor::name, failure.what()});
      has_failed_ = true;
      actor_.emplace(static_cast<Context&>(*this), *links_);
    }
  }

  Runtime& runtime_;
  ActorId id_;
  Configure config_;
  std::optional<typename Actor::Links> links_;
  Outbox<News> monitor_;
  std::optional<Actor> actor_;
  bool has_failed_ = false;
  Elapsed alarm_ = forever;
  std::set<Elapsed> timers_;
  Shell* shell_ = nullptr;
  Handle handle_;
};

}  // namespace sjp::actors
