// The actors with their ports, and what can be asked of them. Any thread may call.
#pragma once

#include <atomic>

#include "actors/graph.hpp"
#include "apps/sjpd/daemon/backend.hpp"
#include "apps/sjpd/daemon/configuration.hpp"
#include "apps/sjpd/daemon/records.hpp"
#include "apps/sjpd/daemon/request_context.hpp"
#include "apps/sjpd/daemon/state_folder.hpp"

namespace sjp {

class Daemon {
 public:
  /// Takes the locks and opens the journal, but touches neither Slurm nor the hook.
  explicit Daemon(const DaemonOptions& options);
  void start();
  CommandResult stop();

  /// Never waits on an actor, the controller or the disk.
  [[nodiscard]] RequestContext context() const;
  [[nodiscard]] Configuration configuration() const;
  [[nodiscard]] std::int64_t heartbeats() const { return latest_.publications(); }

  /// `who` is for the journal. Each returns once the actors have taken the order.
  void set_mode(Mode mode, const std::string& who);
  void set_paused(bool paused, const std::string& who);
  /// Returns the warnings. A bad file throws, and the old settings stay.
  Names reload(const std::string& who);

  /// Gives the graph a command and waits for its reply.
  CommandResult order(const std::function<void(Graph&, Reply)>& command);

  void note(const std::string& text) { records_.note({.text = text}); }

 private:
  /// The hook's table. After `--once` it is left to go stale, where a stop would withdraw it.
  struct TableGate final : TableSink {
    explicit TableGate(TableSink& next) : sink(next) {}
    void publish(const Table& table) override {
      if (open) sink.publish(table);
    }

    TableSink& sink;
    std::atomic<bool> open = true;
  };
  struct DisableFile final : DisableSwitch {
    bool is_on(const std::string& disable_file) override;
  };

  void put_in_force(const Configuration& configuration);

  DaemonOptions options_;
  /// One order at a time. `mutex_` is held only to copy `configuration_`.
  std::mutex ordering_;
  mutable std::mutex mutex_;
  Configuration configuration_;
  StateFolder folder_;
  std::unique_ptr<Backend> backend_;
  TableGate table_;
  DisableFile disable_;
  LatestStatus latest_;
  Records records_;
  std::shared_ptr<HelpDesk> help_desk_;
  std::optional<Graph> graph_;
};

}  // namespace sjp
