#include "sim/replay/users.hpp"

#include <set>

namespace sjp::engine {
namespace {

constexpr std::uint32_t first_uid = 1000;

/// One job for each pair of user and account, in order of first appearance.
std::vector<const TraceJob*> examples_of(const Trace& trace) {
  std::vector<const TraceJob*> examples;
  std::set<std::pair<Label, Label>> seen;
  std::vector<std::optional<Label>> last_account(trace.labels.size());
  for (std::size_t at = 0; at < trace.positions(); ++at) {
    const TraceJob& job = trace.at(at);
    if (last_account[user_of(job)] == job.account) continue;
    last_account[user_of(job)] = job.account;
    if (seen.emplace(user_of(job), job.account).second) examples.push_back(&job);
  }
  return examples;
}

}  // namespace

std::uint32_t uid_of(const TraceJob& job) { return first_uid + user_of(job); }

std::string user_name(const Trace& trace, const TraceJob& job) {
  return user_of(job) != 0 ? trace.text(user_of(job)) : "nobody";
}

Accounting with_users_of(const Trace& trace, Accounting accounting) {
  std::vector<Association>& all = accounting.associations;
  std::set<std::pair<std::string, std::string>> known;
  std::map<std::string, std::string> usual_accounts;
  for (const Association& association : all) {
    known.emplace(association.user, association.account);
    if (!usual_accounts.contains(association.user) || association.is_default) {
      usual_accounts[association.user] = association.account;
    }
  }
  if (known.emplace("", "root").second) all.push_back({.account = "root"});
  // Every cluster has this user, and Fair Tree's ranks are shares of the number of users.
  if (known.emplace("root", "root").second) all.push_back({.account = "root", .user = "root"});

  std::map<std::string, std::uint32_t> uids;
  for (const TraceJob* job : examples_of(trace)) {
    const std::string user = user_name(trace, *job);
    uids[user] = uid_of(*job);
    const auto [usual, is_new_user] =
        usual_accounts.try_emplace(user, job->account != 0 ? trace.text(job->account) : "root");
    const std::string& account = job->account != 0 ? trace.text(job->account) : usual->second;
    if (known.emplace("", account).second) all.push_back({.account = account, .parent = "root"});
    if (known.emplace(user, account).second) {
      all.push_back({.account = account, .user = user, .is_default = is_new_user});
    }
  }
  for (Association& association : all) {
    const auto uid = uids.find(association.user);
    association.uid = uid != uids.end() ? std::optional(uid->second) : std::nullopt;
  }
  return accounting;
}

}  // namespace sjp::engine
