#include "model/lending/scripts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/lending/qos_terms.hpp"
#include "model/util/shell.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

std::string comment(std::string_view text) { return "# " + printable(text); }

/// sacctmgr fails if it finds nothing to delete, so the command runs only if the query has a row.
std::string if_any(const Names& query, const Names& command) {
  return fmt::format("if sacctmgr -nP show {} | grep -q .; then sacctmgr -i {}; fi",
                     shell_line(query), shell_line(command));
}

std::string modify_qos(const std::string& name, const Names& edits) {
  return shell_line({"sacctmgr", "-i", "modify", "qos", "where", "name=" + name, "set"}) + " " +
         shell_line(edits);
}

Names those_not_in(const Names& names, const Names& others) {
  Names rest;
  std::ranges::copy_if(names, std::back_inserter(rest),
                       [&](const std::string& name) { return !contains(others, name); });
  return rest;
}

/// Takes the QOS from whoever has it. All clusters of a slurmdbd share their QOS, so this is on
/// all.
void close(Names& lines, const Accounting& accounting, const std::string& qos) {
  bool is_open = false;
  for (const Association& one : accounting.associations) {
    is_open = is_open || contains(one.qos, qos) || one.default_qos == qos;
  }
  if (!is_open) return;
  lines.push_back(comment("No user may have the QOS " + qos + "."));
  // A change to an account reaches those below it, so each round takes the first that is left.
  const auto each = [&](const std::string& field, const std::string& edit) {
    lines.push_back(fmt::format("take_away {} {}", field, shell_line({qos, edit})));
  };
  each("DefaultQOS", "DefaultQOS=-1");
  each("QOS", "qos-=" + qos);
}

constexpr const char* take_away = R"(take_away() {
  last=
  while row=$(sacctmgr -nP show assoc "format=Cluster,Account,User,Partition,$1" |
    awk -F'|' -v qos=",$2," 'index("," $5 ",", qos) { print; exit }') && [ -n "$row" ]; do
    [ "$row" != "$last" ] || { echo "cannot take $2 from $row" >&2; exit 1; }
    last=$row
    IFS='|' read -r cluster account user partition _ <<END
$row
END
    if [ -z "$user" ]; then
      sacctmgr -i modify account where "name=$account" "cluster=$cluster" set "$3" </dev/null
    else
      sacctmgr -i modify user where "name=$user" "account=$account" "cluster=$cluster" \
        ${partition:+"partition=$partition"} set "$3" </dev/null
    fi
  done
})";

Names closing(const Accounting& accounting, const Twins& twins) {
  Names lines;
  for (const Qos& qos : accounting.qos) {
    if (twins.is_for_loans(qos.name)) close(lines, accounting, qos.name);
  }
  if (!lines.empty()) lines.insert(lines.begin(), take_away);
  return lines;
}

void add_twins(Names& lines, const Accounting& accounting, const Twins& twins,
               const std::vector<Qos>& wanted) {
  for (const Qos& qos : wanted) {
    const Qos* const present = accounting.find_qos(qos.name);
    const Names edits =
        edits_between(present != nullptr ? terms_of(*present) : QosTerms{}, terms_of(qos));
    if (present != nullptr && edits.empty()) continue;
    lines.push_back(comment(fmt::format("The jobs of {} run under {} while they are on loan.",
                                        twins.own_of(qos.name)->name, qos.name)));
    if (present == nullptr) {
      lines.push_back(
          fmt::format("sacctmgr -nP show qos where {} | grep -q . || sacctmgr -i add qos {}",
                      shell_word("name=" + qos.name), shell_word(qos.name)));
    }
    if (!edits.empty()) lines.push_back(modify_qos(qos.name, edits));
  }
}

/// slurmdbd garbles the whole list if `Preempt+=` names a QOS that is already in it.
constexpr const char* let_preempt = R"(let_preempt() {
  qos=$1
  shift
  for twin in "$@"; do
    preempted=$(sacctmgr -nP show qos where "name=$qos" format=Preempt)
    case ",$preempted," in
      *",$twin,"*) ;;
      *) sacctmgr -i modify qos where "name=$qos" set "Preempt+=$twin" ;;
    esac
  done
})";

void add_preemption(Names& lines, const Accounting& accounting, const std::vector<Qos>& wanted) {
  for (const Qos& qos : wanted) {
    const Qos* const present = accounting.find_qos(qos.name);
    const Names had = present != nullptr ? present->preempts : Names{};
    if (const Names lost = those_not_in(had, qos.preempts); !lost.empty())
      lines.push_back(modify_qos(qos.name, {"Preempt-=" + join(lost)}));
    const Names gained = those_not_in(qos.preempts, had);
    if (gained.empty()) continue;
    if (!contains(lines, let_preempt)) lines.emplace_back(let_preempt);
    lines.push_back(fmt::format("let_preempt {} {}", shell_word(qos.name), shell_line(gained)));
  }
}

std::string allow_qos_comment(const Partition& partition, const Names& allowed) {
  return comment(fmt::format("In slurm.conf, give PartitionName={} AllowQos={}", partition.name,
                             join(allowed)));
}

}  // namespace

Names loans_setup(const Cluster& cluster, const Accounting& accounting,
                  const LimitsSettings& limits) {
  const Twins twins(cluster, accounting, limits);
  const std::vector<Qos> wanted = twins.wanted_qos();
  Names lines = closing(accounting, twins);
  const auto is_twin = [&](const Qos& qos) { return twins.own_of(qos.name) != nullptr; };
  if (!cluster.enforces_qos && std::ranges::any_of(wanted, is_twin)) {
    lines.push_back(
        comment("First add qos to AccountingStorageEnforce in slurm.conf, and restart "
                "slurmctld. Until then any user could ask for a QOS for loans."));
    lines.emplace_back("scontrol show config | grep -q '^AccountingStorageEnforce.*qos' ||");
    lines.emplace_back("  { echo 'AccountingStorageEnforce lacks qos' >&2; exit 1; }");
  }
  if (limits.recall && cluster.preempt_type != "qos") {
    lines.push_back(
        comment("limits.recall needs PreemptType=preempt/qos and PreemptMode=REQUEUE in "
                "slurm.conf. Until then there are no loans."));
  }
  add_twins(lines, accounting, twins, wanted);
  add_preemption(lines, accounting, wanted);
  for (const Partition& partition : cluster.partitions) {
    const Names allowed = twins.wanted_allow_qos(partition, wanted);
    if (allowed == partition.allow_qos) continue;
    lines.push_back(allow_qos_comment(partition, allowed));
    lines.push_back(shell_line(
        {"scontrol", "update", "PartitionName=" + partition.name, "AllowQos=" + join(allowed)}));
  }
  return lines;
}

Names loans_removal(const Cluster& cluster, const Accounting& accounting,
                    const LimitsSettings& limits) {
  const Twins twins(cluster, accounting, limits);
  Names names;
  for (const Qos& qos : accounting.qos) {
    if (twins.is_for_loans(qos.name)) names.push_back(qos.name);
  }
  Names lines = closing(accounting, twins);
  if (names.empty()) return lines;

  bool is_named_in_conf = false;
  for (const Partition& partition : cluster.partitions) {
    const Names allowed = those_not_in(partition.allow_qos, names);
    if (allowed == partition.allow_qos) continue;
    lines.push_back(allow_qos_comment(partition, allowed));
    is_named_in_conf = true;
  }
  if (is_named_in_conf) {
    lines.push_back(comment("slurmctld does not start if AllowQos names a QOS that is gone."));
    lines.emplace_back(
        "echo 'Edit AllowQos as this script says, run scontrol reconfigure, and run sjpctl loans "
        "remove again.' >&2");
    lines.emplace_back("exit 1");
    return lines;
  }
  for (const std::string& name : names) {
    lines.push_back(fmt::format(
        "queued=$(squeue -ha -o %q); if echo \"$queued\" | grep -qxF {}; then", shell_word(name)));
    lines.push_back(fmt::format(
        "  echo {} >&2; exit 1",
        shell_word("Jobs still have the QOS " + name + ". Run this again once they have ended.")));
    lines.emplace_back("fi");
    lines.push_back(
        if_any({"qos", "where", "name=" + name}, {"delete", "qos", "where", "name=" + name}));
  }
  return lines;
}

}  // namespace sjp
