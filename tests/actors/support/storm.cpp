#include "tests/actors/support/storm.hpp"

#include <set>

#include "model/edit/job_edit.hpp"
#include "model/lending/twins.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/workloads/draws.hpp"
#include "tests/actors/support/auditor.hpp"
#include "tests/actors/support/world.hpp"

namespace sjp::test {
namespace {

using namespace std::chrono_literals;

constexpr Seconds storm_s = 600;
constexpr Seconds calm_s = 180;

/// A site's tables, and what the printed set-up makes of them.
struct DrawnSite {
  explicit DrawnSite(Draws& draws) {
    const auto chance = [&](double share) { return draws.uniform() < share; };
    before.qos = {{.name = "normal", .cpu_caps = {.per_user = 13}}, {.name = "high"}};
    Qos& normal = before.qos[0];
    normal.usage_factor = draws.one_of(std::array{1.0, 2.0});
    normal.priority = draws.one_of(std::array{0U, 50U});
    if (chance(0.3)) normal.limits.max_wall_s = hour_s;
    if (chance(0.1)) normal.limits.group_cpus = 56;
    if (chance(0.1)) normal.limits.further = {{FurtherLimit::Key::grp_wall, "", 1'000'000}};
    if (chance(0.3)) {
      conf.cluster.preempt_type = "qos";
      before.qos[1].preempts = {"normal"};
    }
    if (chance(0.2)) before.associations[1].limits.group_cpus = 48;
    for (Association& user : std::span(before.associations).subspan(2)) user.qos = {"normal"};
    after = before;
    set_up_loans(conf.cluster, after, {});
    // Only a storm with limit help has the cap.
    after.qos[0].cpu_caps = {};
  }

  SlurmConf conf = small_conf();
  Accounting before = small_accounting();
  Accounting after;
};

/// Watches the ports for a promise being broken.
class Referee {
 public:
  Referee(World& world, StormReport& report) : world_(world), report_(report) {
    world.on_read = [this](ReadPlan plan, const Snapshot& read) { see_read(plan, read); };
    world.on_publish = [this](const Table& table) { see_table(table); };
    world.on_update_call = [this](const JobChange& change) { see_call(change); };
    world.on_update_applied = [this](const JobChange& change) { see_applied(change); };
  }

  void require(bool holds, const std::string& promise) {
    if (holds || !report_.breach.empty()) return;
    report_.breach = promise + " (at " + std::to_string(world_.cluster.now()) + ")";
  }

  /// The rate limit is the process's own.
  void see_start() { calls_.clear(); }

  void see_submission(const Mark& mark) {
    if (mark.empty() || mark.skipped != Decline::none) return;
    const bool clock_held = skew_at_table_s_ == world_.clock_skew_s;
    require(!clock_held || world_.age() - table_read_at_ <= 11s, "the hook used a stale table");
  }

  void see_nothing_left(const std::set<JobId>& tied_by_users) {
    for (const Job& job : world_.cluster.read({.queue = true}, 0).queue->jobs) {
      if (job.state != JobState::pending) continue;
      const Request& request = job.detail->request;
      const std::string name = "job " + to_string(job.id) + " (" + request.admin_comment + ")";
      require(request.nodelist.empty() || tied_by_users.contains(job.id), name + " kept a pin");
      require(request.qos == "normal", name + " stayed on loan");
      require(job.reason != Reason::bad_constraints, name + " is in BadConstraints");
    }
  }

  /// In calm weather, no job may stay away for long from an idle node that it would have had.
  void see_no_room_left_idle() {
    const Snapshot read = world_.cluster.read({.queue = true}, 0);
    const auto is_idle = [&](NodeIndex node) { return (*read.nodes)[node].allocated.cpus == 0; };
    std::set<JobId> kept;
    for (const Job& job : read.queue->jobs) {
      const Request& request = job.detail->request;
      const Mark& mark = job.detail->mark;
      if (!lacks_room(job) || !mark.is_tended() || request.memory->mb > 64 * gb) continue;
      // Every job of a storm would have gone to `slim`, which is the first two nodes.
      const bool is_away =
          our_pin(job) || (!mark.was.empty() && !contains(request.partitions, "slim"));
      if (is_away && is_as_we_left_it(job) && (is_idle(0) || is_idle(1))) kept.insert(job.id);
    }
    kept_s_ = kept.empty() ? 0 : kept_s_ + 1;
    if (!kept.empty()) ++report_.tally["second with a job beside room"];
    // The rate limit may put off a rollback and its touch for each.
    const Seconds patience_s = 60 + 2 * minute_s * std::ssize(read.queue->jobs) /
                                        world_.settings.general.max_updates_per_minute;
    require(kept_s_ < patience_s, "a job was left waiting beside an idle node");
  }

  bool has_guard = true;
  bool is_sweeping = false;

 private:
  void see_read(ReadPlan plan, const Snapshot& read) {
    last_read_ = read;
    read_at_ = world_.age();
    skew_at_read_s_ = world_.clock_skew_s;
    if (plan.queue) queue_read_at_ = read_at_;
  }

  void see_table(const Table& table) {
    if (table.nodes_read_at == 0) return;
    const Table& last = world_.table();
    if (table.nodes_read_at == last.nodes_read_at && *table.load == *last.load) return;
    require(table.nodes_read_at == last_read_.nodes_read_at &&
                table.queue_read_at == last_read_.queue_read_at,
            "a table does not bear the times of its reads");
    if (table.load != last.load) {
      require(*table.load == *build_table(last_read_, table.site->settings, {}).load,
              "a table does not hold what was read at its time");
    }
    table_read_at_ = read_at_;
    skew_at_table_s_ = skew_at_read_s_;
  }

  void see_call(const JobChange& change) {
    const Elapsed now = world_.age();
    while (!calls_.empty() && calls_.front() + 1min <= now) calls_.pop_front();
    if (!is_sweeping) calls_.push_back(now);
    require(std::ssize(calls_) <= world_.settings.general.max_updates_per_minute,
            "the rate limit was passed");
    require(has_guard || !change.sets_pin(), "a pin was set without the guard");
    if (takes_back(change.kind) || change.kind == ChangeKind::touch) return;
    require(world_.journal.holds_intent(change), "a change was made without its intent on disk");
    // `act_interval`, and one slow call each to ping, read the job and journal the intent.
    require(now - queue_read_at_ <= 45s, "a change was made on an old queue");
    require(world_.settings.general.mode == Mode::enforce && !world_.disable.on,
            "something new was done against the mode");
  }

  void see_applied(const JobChange& change) {
    ++report_.tally[std::string(to_string(change.kind))];
    if (change.sets_pin()) ++report_.tally["pin on a queued job"];
    // Without the guard, Slurm cannot be kept from applying a call that was thought lost.
    if (change.kind == ChangeKind::touch || !has_guard) return;
    const std::string key =
        to_string(change.job) + change.before.admin_comment + " to " + change.after.admin_comment;
    require(applied_.insert(key).second, "a change was applied twice: " + key);
  }

  World& world_;
  StormReport& report_;
  Snapshot last_read_;
  Elapsed read_at_{0};
  Elapsed queue_read_at_{0};
  Elapsed table_read_at_{0};
  Seconds skew_at_read_s_ = 0;
  Seconds skew_at_table_s_ = 0;
  Seconds kept_s_ = 0;
  std::deque<Elapsed> calls_;
  std::set<std::string> applied_;
};

class Storm {
 public:
  explicit Storm(std::uint64_t seed)
      : draws_(seed),
        site_(draws_),
        auditor_(site_.before),
        world_(site_.conf, site_.after),
        referee_(world_, report_) {
    Settings& settings = world_.settings;
    settings.general.max_updates_per_minute = draws_.one_of(std::array{4, 20, 600});
    settings.pin.wait_for_room = chance(0.5);
    if (seed % 3 == 0) settings.policy.score = PolicySettings{}.score;
    settings.pin.release_after_s = 20;
    settings.recheck = {.interval_s = 15, .settle_max_s = 20};
    settings.starvation.fat_hours = settings.starvation.slim_hours = 0.04;
    settings.limits = {
        .mode = draws_.one_of(std::array{LimitsMode::off, LimitsMode::flex, LimitsMode::global}),
        .min_idle_share = 0.05,
        .flex_revert_after_s = 20,
        .hysteresis = 2,
        .pulse_s = 30,
        .cooldown_s = 20,
        .lower_below = 0.02};
    referee_.has_guard = chance(0.85);
    world_.cluster.set_guard(referee_.has_guard);
    // The marks alone cannot tell a pulse's base, nor what a half-made change was meant to be.
    loses_journal_ = settings.limits.mode != LimitsMode::global && chance(0.5);
    if (settings.limits.mode != LimitsMode::off) edit_caps();
    world_.fate = [this](Call call) { return draw_fate(call); };
  }

  StormReport run() {
    start();
    for (const Time end = world_.cluster.now() + storm_s; world_.cluster.now() < end;) {
      let_users_act();
      let_administrator_act();
      let_hardware_act();
      world_.run_for(1);
      const std::string breach =
          auditor_.breach_in(world_.cluster.read({.queue = true, .accounting = true}, 0));
      referee_.require(breach.empty(), breach);
      const CpuCaps caps = world_.caps();
      referee_.require(caps.per_user % 4 != 0, "a raised cap became the base");
      if (caps.per_user % 2 == 0) ++report_.tally["second with a raised cap"];
    }
    calm_down();
    referee_.see_nothing_left(tied_by_users_);
    referee_.require(world_.caps().per_user % 2 == 1, "a cap was left raised");
    referee_.require(world_.caps() == base_ || caps_landed_late_, "an edit of the caps was lost");
    if (!report_.breach.empty()) tell_story();
    return std::move(report_);
  }

 private:
  bool chance(double share) { return draws_.uniform() < share; }
  Seconds up_to(Seconds most) {
    return 1 + static_cast<Seconds>(draws_.below(static_cast<std::size_t>(most)));
  }
  Fate strike(const char* name, Fate::Kind kind, Elapsed takes = {}) {
    ++report_.tally[name];
    return {kind, takes};
  }

  Fate draw_fate(Call call) {
    using enum Fate::Kind;
    if (is_calm_) return {};
    const Time now = world_.cluster.now();
    if (call == Call::journal || call == Call::publish) {
      if (now < disk_full_until_) return strike("full disk", fails);
      if (chance(0.001)) return strike("failing actor", throws);
      return chance(0.002) ? strike("slow disk", succeeds, 5s) : Fate{};
    }
    if (now < outage_until_) return strike("outage", fails, 9s);
    const bool writes = call == Call::update_job || call == Call::set_caps;
    if (!chance(writes ? 0.3 : call == Call::read ? 0.01 : 0.05)) return {};
    switch (draws_.below(writes ? 8 : 3)) {
      case 0:
        return strike("lost call", fails, chance(0.5) ? 10s : 0s);
      case 1:
        return strike("late reply", succeeds, std::chrono::seconds(up_to(9)));
      case 2:
        return strike("failing actor", throws);
      case 3:
        return strike("call that fails yet applies", fails_yet_applies);
      case 4:
        caps_landed_late_ |= call == Call::set_caps;
        return strike("call that lands late", applies_late, 10s);
      case 5:
        return strike("crash between intent and call", kills_before);
      case 6:
        return strike("crash between call and outcome", kills_after);
      default:
        return loses_journal_ ? Fate{} : strike("call that applies in part", applies_in_part);
    }
  }

  void let_users_act() {
    if (chance(0.13)) {
      const auto cpus = draws_.one_of(std::array{1, 2, 4, 4, 8, 12});
      Request request = ask(cpus, gb * cpus * draws_.one_of(std::array{1, 2, 4, 4, 5}));
      request.uid += static_cast<std::uint32_t>(draws_.below(3));
      request.time_limit_s = (2 + up_to(8)) * minute_s;
      const JobId id = world_.submit(request, 20 + up_to(160), chance(0.08) ? 3 : 1);
      referee_.see_submission(world_.job(id).detail->mark);
      auditor_.see_submission(world_.job(id));
      if (world_.job(id).detail->queued_tasks.empty()) jobs_.push_back(id);
    }
    if (chance(0.002)) ask_for_the_twin();
    if (jobs_.empty() || !chance(0.03)) return;
    const auto job = world_.cluster.read_job(draws_.one_of(jobs_));
    if (job && job->state == JobState::running) {
      world_.cluster.requeue(job->id);
    } else if (job && job->state == JobState::pending) {
      JobFields fields = fields_of(job->detail->request);
      fields.partitions = {"fat"};
      fields.nodelist = chance(0.5) ? Names{"n4"} : Names{};
      if (!fields.nodelist.empty()) tied_by_users_.insert(job->id);
      world_.cluster.update_as_user(job->id, fields);
    }
  }

  void ask_for_the_twin() {
    Request request = ask(1, gb);
    request.qos = "flex-normal";
    try {
      auditor_.see_submission(world_.job(world_.submit(request, 20)));
    } catch (const Rejected&) {
      ++report_.tally["twin refused to a user"];
    }
  }

  /// Each base is odd, and so each raised cap is twice an odd number.
  void edit_caps() {
    base_.per_user = draws_.one_of(std::array{13, 15, 17, 19});
    world_.cluster.set_cpu_caps("normal", base_);
  }

  void let_administrator_act() {
    if (world_.settings.limits.mode != LimitsMode::off && chance(0.004)) edit_caps();
    if (chance(world_.disable.on ? 0.05 : 0.001)) world_.disable.on = !world_.disable.on;
    if (!world_.is_up()) {
      if (loses_journal_ && chance(0.1)) world_.journal.erase();
      if (chance(0.2)) start();
      return;
    }
    Mode& mode = world_.settings.general.mode;
    if (chance(mode == Mode::enforce ? 0.002 : 0.05)) {
      mode = mode != Mode::enforce ? Mode::enforce : chance(0.5) ? Mode::advise : Mode::observe;
      world_.reload();
    } else if (chance(0.001)) {
      stop();
    }
  }

  void let_hardware_act() {
    const Time now = world_.cluster.now();
    if (chance(0.002)) outage_until_ = now + up_to(60);
    if (chance(0.002)) disk_full_until_ = now + up_to(90);
    if (chance(world_.standby ? 0.05 : 0.001)) world_.standby = !world_.standby;
    if (chance(0.002)) {
      ++report_.tally["clock jump"];
      world_.clock_skew_s = draws_.one_of(std::array<Seconds, 5>{-7200, -30, 0, 30, 7200});
    }
    if (world_.is_up() && chance(0.001)) world_.kill();
  }

  void start() {
    referee_.see_start();
    referee_.is_sweeping = false;
    world_.start();
  }

  CommandResult stop() {
    referee_.is_sweeping = true;
    return world_.stop();
  }

  void run_calmly(Seconds length_s) {
    for (Seconds passed_s = 0; passed_s < length_s; ++passed_s) {
      world_.run_for(1);
      referee_.see_no_room_left_idle();
    }
  }

  /// The faults end. Then either a clean stop or the start after a crash must leave nothing.
  void calm_down() {
    is_calm_ = true;
    world_.standby = false;
    const bool stops_cleanly = chance(0.5);
    world_.settings.general.mode = stops_cleanly ? Mode::enforce : Mode::advise;
    if (!stops_cleanly) world_.kill();
    world_.is_up() ? world_.reload() : start();
    // A node falls idle that waiting jobs could have had.
    for (const Job& job : world_.cluster.read({.queue = true}, 0).queue->jobs) {
      if (job.state == JobState::running && job.detail->shares[0].node == 0)
        world_.cluster.cancel(job.id);
    }
    if (stops_cleanly) {
      run_calmly(calm_s);
      const std::string error = stop().error;
      referee_.require(error.empty(), "a stop in calm weather failed: " + error);
    } else {
      // Within the rate limit, each take-back and its touch take their time.
      const Seconds backlog_s = 80 * minute_s / world_.settings.general.max_updates_per_minute;
      run_calmly(calm_s + backlog_s);
    }
  }

  void tell_story() {
    for (const Event& event : world_.journal.events()) {
      std::string line;
      if (const auto* job = std::get_if<ChangeEvent>(&event.what)) {
        line = "job " + to_string(job->change.job) + " " + std::string(to_string(job->outcome)) +
               ": " + job->change.why + " [" + job->change.after.admin_comment + "] " + job->error;
      } else if (const auto* qos = std::get_if<QosEvent>(&event.what)) {
        line = "cap to " + std::to_string(qos->change.after.per_user) + " " +
               std::string(to_string(qos->outcome)) + " " + qos->error;
      } else if (const auto* notice = std::get_if<Notice>(&event.what)) {
        line = notice->text;
      }
      if (!line.empty()) report_.story += std::to_string(event.at) + " " + line + "\n";
    }
  }

  Draws draws_;
  StormReport report_;
  DrawnSite site_;
  Auditor auditor_;
  World world_;
  Referee referee_;
  std::vector<JobId> jobs_;
  std::set<JobId> tied_by_users_;
  CpuCaps base_;
  Time outage_until_ = 0;
  Time disk_full_until_ = 0;
  bool loses_journal_ = false;
  bool caps_landed_late_ = false;
  bool is_calm_ = false;
};

}  // namespace

StormReport run_storm(std::uint64_t seed) { return Storm(seed).run(); }

}  // namespace sjp::test
