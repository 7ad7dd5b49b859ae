// The commands of sacctmgr, from the difference between two sets of caps.
#include <algorithm>

#include "model/util/shell.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/steps/parts.hpp"

namespace sjp {
namespace {

/// What `set` takes to turn the first caps into the second. sacctmgr keeps only the last of two
/// lists under one key, so those are joined.
Names cap_edits(const std::vector<TresLimit>& from, const std::vector<TresLimit>& to) {
  Names edits;
  const auto add = [&edits](const std::string& text) {
    const std::size_t equals = text.find('=') + 1;
    const auto same_key = std::ranges::find_if(
        edits, [&](const std::string& old) { return old.starts_with(text.substr(0, equals)); });
    if (same_key == edits.end()) return edits.push_back(text);
    same_key->append(",").append(text.substr(equals));
  };
  for (const TresLimit& cap : to) {
    if (std::ranges::count(from, cap) == 0) add(to_string(cap));
  }
  for (const TresLimit& cap : from) {
    if (std::ranges::any_of(to, [&](const TresLimit& one) { return one.is_like(cap); })) continue;
    const std::string text = to_string(cap);
    add(text.substr(0, text.rfind('=')) + "=-1");
  }
  return edits;
}

/// `whom` is the words between `modify` and `set`.
void add_modification(const Names& whom, const Names& edits, Names& commands) {
  if (!edits.empty())
    commands.push_back("sacctmgr -i modify " + shell_line(whom) + " set " + shell_line(edits));
}

}  // namespace

Steps limit_steps(const Passage& passage) {
  const Accounting& before = passage.before.accounting;
  const Accounting& after = passage.after.accounting;
  Names forth;
  Names back;
  const auto modify = [&](const Names& whom, const auto& from, const auto& to) {
    add_modification(whom, cap_edits(from, to), forth);
    add_modification(whom, cap_edits(to, from), back);
  };
  for (const Qos& qos : after.qos) {
    const Names whom = {"qos", "where", "name=" + qos.name};
    if (const Qos* const old = before.find_qos(qos.name)) {
      modify(whom, running_caps(*old), running_caps(qos));
      continue;
    }
    forth.push_back("sacctmgr -i add qos " + shell_word("name=" + qos.name));
    add_modification(whom, cap_edits({}, running_caps(qos)), forth);
    back.push_back("sacctmgr -i delete " + shell_line(whom));
  }
  for (std::size_t at = 0; at < after.associations.size(); ++at) {
    const Association& one = after.associations[at];
    Names whom = {"account", "where", "name=" + one.account};
    // One slurmdbd may serve other clusters too.
    if (const std::string& cluster = passage.after.conf.cluster.name; !cluster.empty())
      whom.push_back("cluster=" + cluster);
    modify(whom, running_caps(before.associations[at].limits), running_caps(one.limits));
  }
  return {{as_root(forth)}, {as_root(back)}};
}

}  // namespace sjp
