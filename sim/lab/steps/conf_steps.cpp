// The edits of slurm.conf, and the command that makes Slurm read them.
#include <fmt/core.h>
#include <algorithm>

#include "model/slurm/hostlist.hpp"
#include "model/util/shell.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/change/conf_text.hpp"
#include "sim/lab/steps/parts.hpp"

namespace sjp {
namespace {

/// The site's own list, with the change's put in. One that is only on or off has no value there.
std::string scheduler_parameters(const ConfPairs& cluster, const Change& change) {
  Names parameters = split(value_in(cluster, "SchedulerParameters").value_or(""));
  for (const Edit& edit : change.edits) {
    if (edit.of != EditOf::scheduler) continue;
    std::erase_if(parameters, [&](const std::string& old) {
      return equal_ignoring_case(trim(old.substr(0, old.find('='))), edit.key);
    });
    if (edit.value_text() != "no")
      parameters.push_back(edit.value_text() == "yes" ? edit.key : edit.text());
  }
  return join(parameters);
}

/// In the file, a `#` would begin a comment.
std::string pasted(const ConfPairs& pairs) {
  std::string line;
  for (const char letter : conf_line(pairs)) {
    if (letter == '#' || letter == '\\') line += '\\';
    line += letter;
  }
  return line;
}

class ConfEditor {
 public:
  explicit ConfEditor(const Passage& passage)
      : passage_(passage), cluster_(cluster_pairs(passage.conf)) {}

  Steps run() {
    const std::vector<Edit>& edits = passage_.change.edits;
    if (std::ranges::count(edits, EditOf::scheduler, &Edit::of) > 0)
      set("", cluster_, "SchedulerParameters", scheduler_parameters(cluster_, passage_.change));
    for (const Edit& edit : edits) take(edit);
    if (steps_.forth.empty()) return {};

    const StepGroup reading = {
        StepGroup::Place::shell,
        "Copy slurm.conf to the other hosts as you usually do. Then run, as root:",
        {needs_restart_ ? "systemctl restart slurmctld" : "scontrol reconfigure"}};
    steps_.forth.push_back(reading);
    steps_.back.push_back(reading);
    steps_.back.insert(steps_.back.begin(), as_root(draining_));
    return std::move(steps_);
  }

 private:
  static StepGroup in_conf(const std::string& what, const std::string& line) {
    return {StepGroup::Place::slurm_conf, "In slurm.conf, " + what + ":", {line}};
  }

  void add(StepGroup forth, StepGroup back) {
    steps_.forth.push_back(std::move(forth));
    steps_.back.insert(steps_.back.begin(), std::move(back));
  }

  /// `where` is empty, or words such as `for PartitionName=gpu, `.
  void set(const std::string& where, const ConfPairs& old, const std::string& key,
           const std::string& text) {
    const std::string line = pasted({{key, text}});
    const std::optional<std::string> was = value_in(old, key);
    const std::string back = pasted({{key, was.value_or(text)}});
    add(in_conf(where + "set", line), in_conf(where + (was ? "set" : "take out"), back));
  }

  /// Slurm heeds only one of the two defaults for memory, even if that one says 0. scontrol does
  /// not show whether such a line is there.
  void take_out(const std::string& key) {
    steps_.forth.push_back(in_conf("take out any line with this key", key));
    if (const std::optional<std::string> was = value_in(cluster_, key))
      steps_.back.insert(steps_.back.begin(), in_conf("set", pasted({{key, *was}})));
  }

  static std::string for_line(const std::string& key, const std::string& name) {
    return "for " + pasted({{key, name}}) + ", ";
  }

  void take(const Edit& edit) {
    const std::string value = edit.value_text();
    if (edit.of == EditOf::slurm_conf) {
      if (edit.key.starts_with("DefMemPer"))
        take_out(edit.key == "DefMemPerCPU" ? "DefMemPerNode" : "DefMemPerCPU");
      set("", cluster_, edit.key, value);
      needs_restart_ |= edit.key == "JobSubmitPlugins" || edit.key == "AccountingStorageEnforce";
    } else if (edit.of == EditOf::backfill) {
      set("", cluster_, "SchedulerType", value == "on" ? "sched/backfill" : "sched/builtin");
      needs_restart_ = true;
    } else if (edit.of == EditOf::partition) {
      set(for_line("PartitionName", edit.name), partition_pairs(passage_.conf, edit.name), edit.key,
          value);
    } else if (edit.of == EditOf::node) {
      const Names nodes = try_expand_hostlist(edit.name).value_or(Names{edit.name});
      set(for_line("NodeName", edit.name), node_pairs(passage_.conf, nodes.front()), edit.key,
          value);
    } else if (edit.of == EditOf::added_line) {
      add_line(slurm_conf::split_pairs({"--add", value}));
    }
  }

  /// Slurm kills a pending job that lists a partition, or needs a node, which is taken away.
  void add_line(ConfPairs pairs) {
    const slurm_conf::Value name = pairs.front();
    const bool is_node = equal_ignoring_case(name.key, "NodeName");
    drop_pairs(pairs, {"Partitions"});
    add(in_conf("add at the end", pasted(pairs)),
        in_conf("take out the line that begins with", pasted({name})));
    Names drain = {"scontrol", "update", name.key + "=" + name.text, "State=DRAIN"};
    if (is_node) drain.emplace_back("Reason=leaving");
    draining_.push_back(shell_line(drain));
    draining_.push_back(fmt::format("while squeue -ah {} | grep -q .; do sleep 60; done",
                                    shell_line({is_node ? "-w" : "-p", name.text})));
    if (is_node) join_partitions();
    needs_restart_ |= is_node;
  }

  void join_partitions() {
    const Cluster& after = passage_.after.conf.cluster;
    for (const Partition& old : passage_.before.conf.cluster.partitions) {
      const Partition& grown = after.partitions[after.find_partition(old.name).value_or(0)];
      const ConfPairs pairs = partition_pairs(passage_.conf, old.name);
      if (grown.nodes.size() == old.nodes.size() ||
          equal_ignoring_case(value_in(pairs, "Nodes").value_or(""), "ALL"))
        continue;
      Names nodes;
      for (const NodeIndex node : grown.nodes) nodes.push_back(after.nodes[node].name);
      set(for_line("PartitionName", old.name), pairs, "Nodes", compress_hostlist(nodes));
    }
  }

  const Passage& passage_;
  ConfPairs cluster_;
  Steps steps_;
  Names draining_;
  bool needs_restart_ = false;
};

}  // namespace

Steps conf_steps(const Passage& passage) { return ConfEditor(passage).run(); }

}  // namespace sjp
