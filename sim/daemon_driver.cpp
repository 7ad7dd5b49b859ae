#include "sim/daemon_driver.hpp"

#include <algorithm>

#include "actors/graph.hpp"
#include "model/placement/submit_placer.hpp"

namespace sjp {
namespace {

using std::chrono::seconds;

/// The controller as the actors see it. A poll that was skipped is made up for later, when the
/// controller has moved on; but it was skipped because it would have given the last answer again.
class Replayed final : public Controller {
 public:
  explicit Replayed(SimulatedController& controller) : controller_(controller) {}

  Snapshot read(ReadPlan plan, Time now) override {
    if (is_past) {
      last_.nodes_read_at = now;
      if (plan.queue) last_.queue_read_at = now;
      return last_;
    }
    const Time queue_read_at = last_.queue_read_at;
    last_ = controller_.read(plan, now);
    if (!plan.queue) last_.queue_read_at = queue_read_at;
    nodes_version_ = controller_.nodes_version();
    if (plan.queue) queue_versions_ = {nodes_version_, controller_.queue_version()};
    if (plan.accounting) accounting_version_ = controller_.accounting_version();
    return last_;
  }

  std::optional<Job> read_job(JobId id) override { return controller_.read_job(id); }
  UpdateOutcome update_job(const JobChange& change) override {
    if (is_past) throw std::logic_error("a poll that was skipped would have led to a change");
    return controller_.update_job(change);
  }
  std::optional<CpuCaps> read_cpu_caps(const std::string& qos) override {
    return controller_.read_cpu_caps(qos);
  }
  void set_cpu_caps(const std::string& qos, CpuCaps caps) override {
    controller_.set_cpu_caps(qos, caps);
  }
  bool is_active() override { return true; }

  [[nodiscard]] bool has_new_nodes() const { return nodes_version_ != controller_.nodes_version(); }
  /// The policy actors see new nodes only with the next read of the queue.
  [[nodiscard]] bool has_news_for_queue_read() const {
    return queue_versions_ != std::pair(controller_.nodes_version(), controller_.queue_version()) ||
           accounting_version_ != controller_.accounting_version();
  }

  bool is_past = false;

 private:
  SimulatedController& controller_;
  Snapshot last_;
  std::uint64_t nodes_version_ = 0;
  std::pair<std::uint64_t, std::uint64_t> queue_versions_;
  std::uint64_t accounting_version_ = 0;
};

}  // namespace

class DaemonDriver::Running final : Calendar, TableSink {
 public:
  Running(SimulatedController& controller, Settings settings, bool skips_idle)
      : controller_(controller),
        replayed_(controller),
        start_at_(controller.now()),
        skips_idle_(skips_idle),
        polls_(settings.cadence),
        graph_({.controller = replayed_, .calendar = *this, .table = this}, std::move(settings),
               {.virtual_clock = true, .restarts_actors = false}) {
    run_at(Elapsed(0));
  }

  Placement place(const Request& request) {
    catch_up();
    return placer_.place(request, controller_.now());
  }

  void run() {
    catch_up();
    if (next_due() <= present()) run_at(present());
    done_until_ = present();
  }

  [[nodiscard]] Time next_wake_at() const {
    const Elapsed due = next_due();
    return due >= forever ? never : start_at_ + std::chrono::ceil<seconds>(due).count();
  }

 private:
  Time now() override { return start_at_ + std::chrono::floor<seconds>(ran_at_).count(); }
  void publish(const Table& table) override { placer_.set_table(table); }

  [[nodiscard]] Elapsed present() const { return seconds(controller_.now() - start_at_); }

  /// The ticks up to here have been run or skipped.
  [[nodiscard]] Elapsed past_until() const { return std::max(done_until_, present() - seconds(1)); }

  /// The controller moves in whole seconds, so the ticks within one all run at its end.
  [[nodiscard]] Elapsed first_tick_to_come(Ticks ticks, Elapsed not_before = {}) const {
    return ticks.after(
        std::max<Elapsed>(past_until(), std::chrono::ceil<seconds>(not_before) - seconds(1)));
  }

  [[nodiscard]] Elapsed next_due() const {
    const Ticks queue_ticks = polls_.queue_ticks();
    const Elapsed wanted_at = !skips_idle_ || replayed_.has_news_for_queue_read()
                                  ? Elapsed(0)
                                  : graph_.next_wanted_read();
    Elapsed due = graph_.next_alarm();
    if (wanted_at < forever) due = std::min(due, first_tick_to_come(queue_ticks, wanted_at));
    if (!skips_idle_ || replayed_.has_new_nodes()) {
      due = std::min(due, first_tick_to_come(polls_.node_ticks()));
    }
    return due;
  }

  /// Of the polls that were skipped, only the last of each kind matters, for the time that it puts
  /// in the table.
  void catch_up() {
    replayed_.is_past = true;
    for (const Ticks ticks : {polls_.queue_ticks(), polls_.node_ticks()}) {
      const Elapsed last = std::chrono::ceil<seconds>(ticks.at_or_before(past_until()));
      if (last > ran_at_) run_at(last);
    }
    replayed_.is_past = false;
  }

  void run_at(Elapsed time) {
    ran_at_ = time;
    try {
      graph_.run_until(time);
    } catch (const std::exception& failure) {
      throw Error("an actor failed in the simulation: " + std::string(failure.what()));
    }
  }

  SimulatedController& controller_;
  Replayed replayed_;
  Time start_at_;
  bool skips_idle_;
  PollSchedule polls_;
  Elapsed ran_at_{0};
  Elapsed done_until_{0};
  Placer placer_;
  Graph graph_;
};

DaemonDriver::DaemonDriver(SimulatedController& controller, Settings settings, bool skips_idle)
    : running_(std::make_unique<Running>(controller, std::move(settings), skips_idle)) {}

DaemonDriver::~DaemonDriver() = default;

Placement DaemonDriver::place(const Request& request) { return running_->place(request); }
void DaemonDriver::run() { running_->run(); }
Time DaemonDriver::next_wake_at() const { return running_->next_wake_at(); }

}  // namespace sjp
