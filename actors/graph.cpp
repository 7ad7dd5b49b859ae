#include "actors/graph.hpp"

#include <future>
#include <mutex>
#include <thread>

#include "actors/command_runner.hpp"
#include "actors/journal_writer.hpp"
#include "actors/lender.hpp"
#include "actors/monitor.hpp"
#include "actors/node_poller.hpp"
#include "actors/pin_keeper.hpp"
#include "actors/rechecker.hpp"
#include "actors/runtime/caf_runtime.hpp"
#include "actors/starvation_watcher.hpp"
#include "actors/table_builder.hpp"
#include "actors/updater/updater.hpp"

namespace sjp {

using namespace actors;

namespace {

/// Short of rule `rollback`'s 10 s by what it takes to give up.
constexpr Elapsed stop_within = std::chrono::milliseconds(9500);
/// For a stop that is getting on. The unit waits 90 s.
constexpr Elapsed longest_stop = std::chrono::seconds(80);
constexpr Elapsed stop_retry = std::chrono::milliseconds(250);

/// Runs one of each actor, and as many threads.
template <class... Actors>
class ActorSet {
 public:
  ActorSet(const GraphOptions& options, const Configure& config)
      : runtime(options, sizeof...(Actors)), actors_{seat<Actors>(config)...} {}
  ~ActorSet() {
    for_each([](auto& actor) { actor.exit(); });
    runtime.await_exits();
  }

  template <class Actor>
  Supervised<Actor>& get() {
    return std::get<Supervised<Actor>>(actors_);
  }

  /// Leaves out the actor `Except`.
  template <class Except = void, class Action>
  void for_each(Action action) {
    ((std::is_same_v<Actors, Except> ? void() : action(get<Actors>())), ...);
  }

  Runtime runtime;

 private:
  template <class>
  Seat seat(const Configure& config) {
    return {runtime, next_id_++, config};
  }

  ActorId next_id_ = 0;
  std::tuple<Supervised<Actors>...> actors_;
};

/// Alarms for one moment ring in this order: the journal is read back first, and the updater acts
/// on all proposals at once.
using AllActors = ActorSet<JournalWriter, NodePoller, TableBuilder, PinKeeper, Rechecker,
                           StarvationWatcher, Lender, Updater, CommandRunner, Monitor>;

}  // namespace

class Graph::Running {
 public:
  Running(const Ports& ports, Settings settings, const GraphOptions& options)
      : config{std::make_shared<const Settings>(std::move(settings)), options.start_paused},
        all(options, config) {
    wire(ports);
    all.for_each([](auto& actor) { actor.start(); });
  }

  void reconfigure(const std::function<void(Configure&)>& edit) {
    const std::scoped_lock lock(config_mutex);
    edit(config);
    // The updater must hear of a pause before anything else happens.
    all.get<Updater>().send(config);
    all.for_each<Updater>([this](auto& actor) { actor.send(config); });
  }

  void order(Command command, Reply reply) {
    std::vector<ActorId> actors{all.get<PinKeeper>().id()};
    if (command.kind == Command::Kind::recheck) actors = {all.get<Rechecker>().id()};
    if (command.kind == Command::Kind::cycle) actors = policy_actors;
    all.get<CommandRunner>().send(
        Order{std::move(command), std::move(actors), Promise<CommandResult>(std::move(reply))});
  }

  template <class Except = void>
  [[nodiscard]] Elapsed next_alarm() {
    Elapsed first = forever;
    all.for_each<Except>([&]<class Actor>(Supervised<Actor>& actor) {
      if constexpr (requires(Actor plain) { plain.on(Wake{}); })
        first = std::min(first, actor.alarm());
    });
    return first;
  }

  /// Real time, whatever the speed.
  [[nodiscard]] Elapsed stopwatch() {
    if (runtime.options().virtual_clock) return runtime.now();
    return std::chrono::floor<Elapsed>(std::chrono::steady_clock::now().time_since_epoch());
  }

  void wait(Elapsed time) {
    if (runtime.options().virtual_clock) {
      runtime.run_until(runtime.now() + time);
    } else {
      std::this_thread::sleep_for(time);
    }
  }

  /// When a stop gives up, unless it makes another change first.
  [[nodiscard]] Elapsed stop_deadline() const {
    return std::min(stop_began_at + longest_stop, stop_got_on_at.load() + stop_within);
  }

  /// One round of a stop, or as much of it as is done by the deadline.
  CommandResult sweep() {
    const auto promise = std::make_shared<std::promise<CommandResult>>();
    const auto applied = std::make_shared<std::atomic<std::int64_t>>(0);
    std::future<CommandResult> result = promise->get_future();
    const auto is_done = [&](Elapsed within) {
      return result.wait_for(within) == std::future_status::ready;
    };
    order({.kind = Command::Kind::stop,
           .on_applied =
               [this, applied] {
                 ++*applied;
                 stop_got_on_at = stopwatch();
               }},
          [promise](CommandResult done) { promise->set_value(std::move(done)); });
    if (runtime.options().virtual_clock) {
      runtime.run_until(runtime.now());
      while (!is_done({}) && runtime.now() < stop_deadline()) {
        runtime.run_until(std::clamp(next_alarm(), runtime.now(), stop_deadline()));
      }
    }
    while (!is_done(stop_deadline() - stopwatch()) && stopwatch() < stop_deadline()) {
    }
    if (is_done({})) return result.get();
    return {
        .applied = *applied,
        .error = "there was too much to do, or the controller or the disk did not answer in time"};
  }

  /// Only commands take it, never an actor.
  std::mutex config_mutex;
  Configure config;
  Elapsed stop_began_at{0};
  std::atomic<Elapsed> stop_got_on_at{};
  AllActors all;
  Runtime& runtime = all.runtime;
  std::vector<ActorId> policy_actors;

 private:
  void wire(const Ports& ports);
};

void Graph::Running::wire(const Ports& ports) {
  const GraphOptions& options = runtime.options();
  auto& journal = all.get<JournalWriter>();
  auto& poller = all.get<NodePoller>();
  auto& builder = all.get<TableBuilder>();
  auto& updater = all.get<Updater>();
  auto& runner = all.get<CommandRunner>();
  auto& monitor = all.get<Monitor>();

  // A simulation has neither, and is spared the messages.
  const bool keeps_records = ports.journal != nullptr || ports.status != nullptr;
  const Outbox<News> news = keeps_records ? monitor.inbox<News>() : Outbox<News>();
  const Outbox<Record> records = keeps_records ? journal.inbox<Record>() : Outbox<Record>();
  const Outbox<Subscribe> wants = builder.inbox<Subscribe>();
  const PolicyActor::Links policy{.builder = wants, .updater = updater.inbox<Proposal>()};

  Status status{.started_at = ports.calendar.now(), .dry_run = options.dry_run};
  Subscriptions subscriptions;
  std::map<ActorId, Requests<ViewUpdate>> decisions;
  all.for_each([&]<class Actor>(Supervised<Actor>& actor) {
    status.restarts[std::string(Actor::name)] = 0;
    if constexpr (std::is_base_of_v<PolicyActor, Actor>) {
      policy_actors.push_back(actor.id());
      if (!options.only_on_command && (!options.only_lends || std::is_same_v<Actor, Lender>))
        subscriptions.add(actor.id(), actor.template inbox<ViewUpdate>());
      decisions[actor.id()] = runner.asking<ViewUpdate>(actor);
    }
  });
  if (keeps_records) {
    subscriptions.add(journal.id(), journal.inbox<ViewUpdate>(), true);
    subscriptions.add(monitor.id(), monitor.inbox<ViewUpdate>());
  }

  poller.link({ports.controller, ports.calendar, builder.inbox<Polled>()}, news);
  builder.link({.memory = {std::move(subscriptions)},
                .sink = options.dry_run ? nullptr : ports.table,
                .disable = ports.disable,
                .ready = poller.inbox<Ready>(),
                .poller = builder.asking<ReadNow>(poller)},
               news);
  all.get<PinKeeper>().link({policy}, news);
  all.get<Rechecker>().link(policy, news);
  all.get<StarvationWatcher>().link(policy, news);
  all.get<Lender>().link({policy, updater.inbox<StartPulse>(), updater.inbox<EndPulse>()}, news);
  updater.link({.rpc = {.controller = ports.controller,
                        .calendar = ports.calendar,
                        .disable = ports.disable,
                        .dry_run = options.dry_run,
                        .journal = records,
                        .poller = poller.inbox<TimeSpent>()},
                .jobs = {all.get<Rechecker>().inbox<Unguarded>()}},
               news);
  journal.link({ports.journal, wants, updater.inbox<Recorded>(), updater.inbox<Recovered>()}, news);
  runner.link({runner.asking<Refresh>(builder), std::move(decisions), runner.asking<Batch>(updater),
               runner.asking<Flush>(journal)},
              news);
  monitor.link({.status = std::move(status),
                .calendar = ports.calendar,
                .disable = ports.disable,
                .sink = ports.status,
                .heartbeat = elapsed_of(options.speed),
                .builder = wants,
                .journal = records},
               news);
}

Graph::Graph(const Ports& ports, Settings settings, const GraphOptions& options)
    : running_(std::make_unique<Running>(ports, std::move(settings), options)) {}

Graph::~Graph() = default;

void Graph::set_settings(Settings settings) {
  running_->reconfigure([&](Configure& config) {
    config.settings = std::make_shared<const Settings>(std::move(settings));
  });
}

void Graph::set_paused(bool paused) {
  running_->reconfigure([paused](Configure& config) { config.paused = paused; });
}

void Graph::cycle(Reply reply) { running_->order({Command::Kind::cycle}, std::move(reply)); }
void Graph::recheck(Reply reply) { running_->order({Command::Kind::recheck}, std::move(reply)); }
void Graph::undo(Reply reply) { running_->order({Command::Kind::undo}, std::move(reply)); }

void Graph::undo_after_crash(Reply reply) {
  running_->order({.kind = Command::Kind::undo, .follows_crash = true}, std::move(reply));
}

void Graph::evacuate(Names places, Reply reply) {
  running_->order({.kind = Command::Kind::evacuate, .places = std::move(places)}, std::move(reply));
}

void Graph::release(JobId job, Reply reply) {
  running_->order({Command::Kind::release, job}, std::move(reply));
}

CommandResult Graph::stop() {
  running_->stop_got_on_at = running_->stop_began_at = running_->stopwatch();
  running_->reconfigure([](Configure& config) { config.stopping = true; });

  // It is done only when a fresh read shows nothing left to take back.
  CommandResult total;
  for (;;) {
    const CommandResult round = running_->sweep();
    total.applied += round.applied;
    total.refused += round.refused;
    total.failed = round.failed;
    total.error = round.error;
    if (round.applied + round.refused + round.failed == 0 && round.error.empty()) return total;
    if (running_->stopwatch() + stop_retry >= running_->stop_deadline()) break;
    running_->wait(stop_retry);
  }
  if (total.error.empty()) total.error = "time ran out before all was seen to be taken back";
  return total;
}

void Graph::run_until(Elapsed time) { running_->runtime.run_until(time); }
void Graph::spend(Elapsed time) { running_->runtime.spend(time); }
Elapsed Graph::now() const { return running_->runtime.now(); }

Elapsed Graph::next_alarm() const { return running_->next_alarm<NodePoller>(); }

Elapsed Graph::next_wanted_read(bool brings_news) const {
  return running_->all.get<TableBuilder>().links().memory.subscriptions.next_wanted_read(
      brings_news);
}

}  // namespace sjp
