#include "sim/replay/daemon_driver.hpp"

#include <algorithm>

#include "actors/graph.hpp"
#include "model/placement/submit_placer.hpp"

namespace sjp {
namespace {

using std::chrono::seconds;

/// The controller as the actors see it. A poll that was skipped is made up for later, when the
/// controller has moved on. It gets the last answer again: it was skipped because that still held,
/// or because nobody would have read the new one.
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
           has_new_accounting();
  }
  [[nodiscard]] bool has_new_accounting() const {
    return accounting_version_ != controller_.accounting_version();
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
  Running(SimulatedController& controller, Settings settings, bool skips_idle, bool only_lends)
      : controller_(controller),
        replayed_(controller),
        start_at_(controller.now()),
        skips_idle_(skips_idle),
        polls_(settings.cadence),
        graph_({.controller = replayed_, .calendar = *this, .table = only_lends ? nullptr : this},
               std::move(settings),
               {.virtual_clock = true, .only_lends = only_lends, .restarts_actors = false}) {
    run_at(Elapsed(0));
  }

  Placement place(const Request& request) {
    catch_up();
    return placer_.place(request, controller_.now());
  }

  void run() {
    if (next_due() <= present()) {
      if (!reads_queue_first()) catch_up();
      run_at(present());
    }
    done_until_ = present();
  }

  void expect_no_submission_before(Time time) {
    if (skips_idle_) next_submission_at_ = time;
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

  /// The last poll before the next submission. The tables of earlier ones would never be read.
  [[nodiscard]] Elapsed first_tick_for_hook(Ticks ticks) const {
    if (next_submission_at_ >= never) return forever;
    return ticks.at_or_before(seconds(std::max<Seconds>(next_submission_at_ - start_at_ - 1, 0)));
  }

  [[nodiscard]] Elapsed next_due() const {
    const Ticks queue_ticks = polls_.queue_ticks();
    const Ticks node_ticks = polls_.node_ticks();
    const bool has_news = replayed_.has_news_for_queue_read();
    Elapsed queue_from = graph_.next_wanted_read(has_news);
    if (has_news) queue_from = std::min(queue_from, first_tick_for_hook(queue_ticks));
    if (!skips_idle_ || replayed_.has_new_accounting()) queue_from = Elapsed(0);
    const Elapsed nodes_from =
        !skips_idle_ || replayed_.has_new_nodes() ? first_tick_for_hook(node_ticks) : forever;

    Elapsed due = graph_.next_alarm();
    if (queue_from < forever) due = std::min(due, first_tick_to_come(queue_ticks, queue_from));
    if (nodes_from < forever) due = std::min(due, first_tick_to_come(node_ticks, nodes_from));
    return due;
  }

  /// Then nothing is left of the polls that were skipped.
  [[nodiscard]] bool reads_queue_first() const {
    return polls_.queue_ticks().at_or_before(present()) == present() && done_until_ < present() &&
           graph_.next_alarm() >= present() && !replayed_.has_new_accounting();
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
  Time next_submission_at_ = 0;
  PollSchedule polls_;
  Elapsed ran_at_{0};
  Elapsed done_until_{0};
  Placer placer_;
  Graph graph_;
};

DaemonDriver::DaemonDriver(SimulatedController& controller, Settings settings, bool skips_idle,
                           bool only_lends)
    : running_(std::make_unique<Running>(controller, std::move(settings), skips_idle, only_lends)) {
}

DaemonDriver::~DaemonDriver() = default;

Placement DaemonDriver::place(const Request& request) { return running_->place(request); }
void DaemonDriver::run() { running_->run(); }
void DaemonDriver::expect_no_submission_before(Time time) {
  running_->expect_no_submission_before(time);
}
Time DaemonDriver::next_wake_at() const { return running_->next_wake_at(); }

}  // namespace sjp
