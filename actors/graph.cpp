#include "actors/graph.hpp"

#include <future>
#include <mutex>
#include <thread>

#include "actors/gatherer.hpp"
#include "actors/journal_writer.hpp"
#include "actors/limit_helper.hpp"
#include "actors/monitor.hpp"
#include "actors/node_poller.hpp"
#include "actors/pin_keeper.hpp"
#include "actors/rechecker.hpp"
#include "actors/runtime/caf_runtime.hpp"
#include "actors/starvation_watcher.hpp"
#include "actors/table_builder.hpp"
#include "actors/updater/updater.hpp"
#include "model/pending/limits/qos_boost.hpp"

namespace sjp {

using namespace actors;

namespace {

/// Short of rule `rollback`'s 10 s by what it takes to give up.
constexpr Elapsed stop_within = std::chrono::milliseconds(9500);
constexpr Elapsed stop_retry = std::chrono::milliseconds(250);

}  // namespace

class Graph::Running {
 public:
  Running(const Ports& ports, Settings settings, const GraphOptions& options)
      : config{std::make_shared<const Settings>(std::move(settings)), options.start_paused},
        runtime(options, 10) {
    wire(ports);
    for_each([](auto& actor) { actor.start(); });
  }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

  ~Running() {
    for_each([](auto& actor) { actor.exit(); });
    runtime.await_exits();
  }

  void reconfigure(const std::function<void(Configure&)>& edit) {
    const std::scoped_lock lock(config_mutex);
    edit(config);
    for_each([this](auto& actor) { actor.reconfigure(config); });
  }

  void order(ErrandPtr errand) const { builder.send(Command{std::move(errand)}); }
  void order(Errand::Kind kind, Reply reply, JobId job = {}) const {
    order(std::make_shared<Errand>(kind, std::move(reply), job));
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

  /// One round of a stop, or as much of it as is done by the deadline.
  CommandResult sweep(Elapsed deadline) {
    const auto promise = std::make_shared<std::promise<CommandResult>>();
    std::future<CommandResult> result = promise->get_future();
    auto errand = std::make_shared<Errand>(
        Errand::Kind::stop, [promise](CommandResult done) { promise->set_value(std::move(done)); });
    const std::weak_ptr under_way = errand;
    order(std::move(errand));
    while (result.wait_for(Elapsed(0)) != std::future_status::ready) {
      if (const ErrandPtr late = stopwatch() >= deadline ? under_way.lock() : nullptr) {
        return {
            .applied = late->applied_so_far(),
            .error =
                "there was too much to do, or the controller or the disk did not answer in time"};
      }
      wait(std::chrono::milliseconds(10));
    }
    return result.get();
  }

  /// Only commands take it, never an actor.
  std::mutex config_mutex;
  Configure config;

  // What outlives a restart. Each belongs to one actor.
  TableBuilder::Memory builder_memory;
  PinKeeper::Memory pin_memory;
  Pulse pulse;
  Updater::Memory updater_memory;
  Status status;

  Runtime runtime;
  // At any one moment the journal is read back first, and the updater acts on all proposals at
  // once.
  Supervised<JournalWriter> journal{runtime, 0, config};
  Supervised<NodePoller> poller{runtime, 1, config};
  Supervised<TableBuilder> builder{runtime, 2, config};
  Supervised<PinKeeper> pin_keeper{runtime, 3, config};
  Supervised<Gatherer> gatherer{runtime, 4, config};
  Supervised<Rechecker> rechecker{runtime, 5, config};
  Supervised<StarvationWatcher> starvation_watcher{runtime, 6, config};
  Supervised<LimitHelper> limit_helper{runtime, 7, config};
  Supervised<Updater> updater{runtime, 8, config};
  Supervised<Monitor> monitor{runtime, 9, config};

 private:
  template <class Action>
  void for_each(Action action) {
    // The updater first: it must hear of a pause before anything else happens.
    action(updater);
    action(monitor);
    action(builder);
    action(pin_keeper);
    action(gatherer);
    action(rechecker);
    action(starvation_watcher);
    action(limit_helper);
    action(poller);
    action(journal);
  }

  void wire(const Ports& ports);
};

void Graph::Running::wire(const Ports& ports) {
  const GraphOptions& options = runtime.options();
  // A simulation has neither, and is spared the messages.
  const bool keeps_records = ports.journal != nullptr || ports.status != nullptr;
  const Outbox<News> news = keeps_records ? monitor.inbox<News>() : Outbox<News>();
  const Outbox<Record> records = keeps_records ? journal.inbox<Record>() : Outbox<Record>();
  const Outbox<Subscribe> wants = builder.inbox<Subscribe>();
  const PolicyActor::Links decider{.builder = wants, .updater = updater.inbox<Proposal>()};

  Subscriptions& subscriptions = builder_memory.subscriptions;
  subscriptions.add(Reader::pin_keeper, pin_keeper.inbox<ViewUpdate>());
  subscriptions.add(Reader::gatherer, gatherer.inbox<ViewUpdate>());
  subscriptions.add(Reader::rechecker, rechecker.inbox<ViewUpdate>());
  subscriptions.add(Reader::starvation_watcher, starvation_watcher.inbox<ViewUpdate>());
  subscriptions.add(Reader::limit_helper, limit_helper.inbox<ViewUpdate>());
  if (keeps_records) {
    subscriptions.add(Reader::journal, journal.inbox<ViewUpdate>());
    subscriptions.add(Reader::monitor, monitor.inbox<ViewUpdate>());
  }

  poller.link({ports.controller, ports.calendar, builder.inbox<Polled>()}, news);
  builder.link({.memory = builder_memory,
                .sink = options.dry_run ? nullptr : ports.table,
                .disable = ports.disable,
                .ready = poller.inbox<Ready>(),
                .poller = poller.inbox<Command>(),
                .updater = decider.updater},
               news);
  pin_keeper.link({decider, pin_memory}, news);
  gatherer.link(decider, news);
  rechecker.link(decider, news);
  starvation_watcher.link(decider, news);
  limit_helper.link({decider, pulse, updater.inbox<StartPulse>(), updater.inbox<EndPulse>()}, news);
  updater.link({.rpc = {.controller = ports.controller,
                        .calendar = ports.calendar,
                        .disable = ports.disable,
                        .dry_run = options.dry_run,
                        .journal = records,
                        .poller = poller.inbox<TimeSpent>()},
                .memory = updater_memory,
                .jobs = {rechecker.inbox<Unguarded>(), builder.inbox<PinTried>()}},
               news);
  journal.link({ports.journal, wants, updater.inbox<Recorded>(), updater.inbox<Recovered>()}, news);
  monitor.link({.status = status,
                .calendar = ports.calendar,
                .disable = ports.disable,
                .sink = ports.status,
                .heartbeat = elapsed_of(options.speed),
                .builder = wants,
                .journal = records},
               news);

  status.started_at = ports.calendar.now();
  status.dry_run = options.dry_run;
  for (const std::string_view name :
       {NodePoller::name, TableBuilder::name, PinKeeper::name, Gatherer::name, Rechecker::name,
        StarvationWatcher::name, LimitHelper::name, Updater::name, JournalWriter::name,
        Monitor::name}) {
    status.restarts[std::string(name)] = 0;
  }
}

Graph::Graph(const Ports& ports, Settings settings, GraphOptions options)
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

void Graph::cycle(Reply reply) { running_->order(Errand::Kind::cycle, std::move(reply)); }
void Graph::recheck(Reply reply) { running_->order(Errand::Kind::recheck, std::move(reply)); }
void Graph::undo(Reply reply) { running_->order(Errand::Kind::undo, std::move(reply)); }

void Graph::release(JobId job, Reply reply) {
  running_->order(Errand::Kind::release, std::move(reply), job);
}

CommandResult Graph::stop() {
  const Elapsed deadline = running_->stopwatch() + stop_within;
  running_->reconfigure([](Configure& config) { config.stopping = true; });

  // It is done only when a fresh read shows nothing left to take back.
  CommandResult total;
  for (;;) {
    const CommandResult round = running_->sweep(deadline);
    total.applied += round.applied;
    total.refused += round.refused;
    total.failed = round.failed;
    total.error = round.error;
    if (round.applied + round.refused + round.failed == 0 && round.error.empty()) return total;
    if (running_->stopwatch() + stop_retry >= deadline) break;
    running_->wait(stop_retry);
  }
  if (total.error.empty()) total.error = "time ran out before all was seen to be taken back";
  return total;
}

void Graph::run_until(Elapsed time) { running_->runtime.run_until(time); }
void Graph::spend(Elapsed time) { running_->runtime.spend(time); }
Elapsed Graph::now() const { return running_->runtime.now(); }

Elapsed Graph::next_alarm() const {
  return std::min(
      {running_->updater.alarm(), running_->journal.alarm(), running_->monitor.alarm()});
}

Elapsed Graph::next_wanted_read() const {
  return running_->builder_memory.subscriptions.next_wanted_read();
}

}  // namespace sjp
