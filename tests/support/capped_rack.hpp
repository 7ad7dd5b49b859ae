// The site of the tests of rules `flex` and `pulse`.
#pragma once

#include <algorithm>

#include "model/lending/loans.hpp"
#include "tests/support/rack.hpp"

namespace sjp::test {

/// Two nodes of 16 CPUs and 64 GB, under a demand of 4 GB a CPU alone: phi is min(CPUs, GB / 4).
/// The user's cap is 8 CPUs, and they run on n1 with 32 GB. Nothing has been set up for loans.
struct CappedRack : Rack {
  CappedRack() {
    add_node("n1", 16, 64 * gb, {"main"});
    add_node("n2", 16, 64 * gb, {"main"});
    cluster.enforces_limits = true;
    settings.policy.demand = {{4 * gb, 1}};
    settings.limits.mode = LimitsMode::flex;
    accounting.qos = {{.name = "normal", .cpu_caps = {.per_user = 8}}};
    accounting.associations = {{.account = "a"},
                               {.account = "a", .user = "u", .uid = 1000, .qos = {"normal"}}};
    run("n1", mine(8, 32));
  }

  static Request mine(std::int32_t cpus, std::int64_t mem_gb, const std::string& qos = "normal") {
    Request request = ask(cpus, mem_gb * gb);
    request.account = "a";
    request.qos = qos;
    return request;
  }
  JobId capped(const Request& request, std::uint32_t priority = 1,
               Reason reason = Reason::user_cpu_cap) {
    const JobId id = enqueue(request, priority);
    job(id).reason = reason;
    return id;
  }

  Request of_user(std::uint32_t uid, std::uint32_t shares, std::int32_t cpus) {
    if (std::ranges::count(accounting.associations, uid, &Association::uid) == 0) {
      accounting.associations.push_back({.account = "a",
                                         .user = "u" + std::to_string(uid),
                                         .uid = uid,
                                         .shares = shares,
                                         .qos = {"normal"}});
    }
    Request request = mine(cpus, cpus);
    request.uid = uid;
    return request;
  }

  Qos& qos(std::string_view name) { return *std::ranges::find(accounting.qos, name, &Qos::name); }
  Qos& normal() { return qos("normal"); }
  Qos& twin() { return qos("flex-normal"); }
  Association& account() { return accounting.associations[0]; }
  Association& user() { return accounting.associations[1]; }
  void set_up() { set_up_loans(cluster, accounting, settings.limits); }

  /// By a daemon that has just started.
  ChangeSet loans() {
    report = {};
    return Lending().decide({snapshot(), table(), 1000, &report});
  }
  std::string_view refusal(JobId id) {
    (void)loans();
    return info_of(report.refusals.at(id)).name;
  }

  LoanReport report;
};

}  // namespace sjp::test
