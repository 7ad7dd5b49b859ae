// The actors' whole outside world. A port reports a failure by throwing `Error`. Unless it says
// otherwise, it is called by one actor, on any thread, one call at a time.
#pragma once

#include <span>

#include "model/daemon/controller.hpp"
#include "model/daemon/status.hpp"

namespace sjp {

class Port {
 public:
  Port() = default;
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  virtual ~Port() = default;
};

/// Called by several actors at once. It may jump either way.
class Calendar : public Port {
 public:
  virtual Time now() = 0;
};

/// Where the hook finds the table. It gets every read's times, even when `version` stays.
class TableSink : public Port {
 public:
  virtual void publish(const Table& table) = 0;
};

/// What a start needs to know of earlier runs.
struct Recovery {
  /// For each QOS, its newest event. These must survive pruning.
  std::vector<QosEvent> last_qos_events;
  /// Changes whose job's newest `ChangeEvent` is `intended` or `unknown`.
  std::vector<JobChange> open_intents;
  /// The time of the newest `Sample` or `JobEvent`, or zero. What happened before it is not
  /// journalled again.
  Time seen_until = 0;
};

class Journal : public Port {
 public:
  /// All or none. If one of them is `Outcome::intended`, they are on the disk when this returns.
  virtual void append(std::span<const Event> events) = 0;

  virtual Recovery recover() = 0;
};

class DisableSwitch : public Port {
 public:
  /// Whether `general.disable_file` exists. Called by several actors at once; never throws.
  virtual bool is_on(const std::string& disable_file) = 0;
};

class StatusSink : public Port {
 public:
  /// Must neither block nor throw.
  virtual void publish(std::shared_ptr<const Status> status) = 0;
};

/// All outlive the graph. Those that are pointers may be null, and their work is then not done.
struct Ports {
  Controller& controller;
  Calendar& calendar;
  TableSink* table = nullptr;
  Journal* journal = nullptr;
  DisableSwitch* disable = nullptr;
  StatusSink* status = nullptr;
};

}  // namespace sjp
