// Gives each job of a trace its terms, working them out once for each kind of job.
#pragma once

#include <unordered_map>

#include "sim/replay/pool.hpp"
#include "sim/replay/router.hpp"

namespace sjp::engine {

class TermsCache {
 public:
  struct Answer {
    JobTerms terms;
    /// For a job that states none.
    Seconds limit_s = 0;
    Router::Tallies tallies;
  };

  /// The two engines differ only under `pooled`.
  TermsCache(const Scenario& scenario, Engine& real, Engine& running);

  /// It lasts until the next call.
  const Answer& answer(const TraceJob& job, PlacementKind rule);
  [[nodiscard]] Router& router() { return router_; }

  /// All of a trace's job that decides its terms. Of the limit, only the caps that it passes.
  struct Kind {
    BasicTres asked;
    std::int32_t nodes = 0;
    std::array<Label, 7> labels{};
    bool exclusive = false;
    bool all_memory = false;
    bool may_have_more_nodes = false;
    bool has_start = false;
    PlacementKind rule = PlacementKind::recorded;
    Seconds limit_class = 0;

    bool operator==(const Kind&) const = default;
  };

  /// With no rule, and no class of limit.
  [[nodiscard]] static Kind kind_of(const TraceJob& job);

 private:
  struct KindHash {
    std::size_t operator()(const Kind& kind) const noexcept;
  };

  /// Owners of one class may run the same jobs in the same partitions.
  struct KnownOwner {
    Label account = 0;
    Label qos = 0;
    const Owner* owner = nullptr;
    Label owners_class = 0;
  };

  [[nodiscard]] const KnownOwner& owner_of(const TraceJob& job);
  [[nodiscard]] Kind kind_of(const TraceJob& job, Label owners_class, PlacementKind rule) const;
  Answer work_out(const TraceJob& job, PlacementKind rule);

  const Scenario& scenario_;
  Engine& real_;
  Engine& running_;
  Router router_;
  std::optional<Pool> pool_;
  /// Ascending.
  std::vector<Seconds> time_caps_s_;
  std::unordered_map<Kind, Answer, KindHash> known_;
  /// By the label of the user.
  std::vector<std::vector<KnownOwner>> owners_;
  /// The QOS, the partitions that admit it, and the owner if it has limits of its own.
  std::map<std::tuple<const Qos*, std::vector<bool>, const Owner*>, Label> classes_;
};

}  // namespace sjp::engine
