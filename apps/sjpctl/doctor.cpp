#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/sjpctl/commands.hpp"
#include "apps/sjpctl/printing.hpp"
#include "conf/settings_file.hpp"
#include "io/control/client.hpp"
#include "io/control/finding.hpp"
#include "io/terminal/command.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

Finding settings_finding(const std::string& path) {
  try {
    const LoadedSettings loaded = load_settings(path);
    if (!loaded.warnings.empty()) {
      return {"sjp.toml", Verdict::note, join(loaded.warnings, "; "), "Delete those lines."};
    }
    return {"sjp.toml", Verdict::ok,
            loaded.path.empty() ? "there is none; the defaults apply" : loaded.path + " is valid"};
  } catch (const Error& error) {
    return {"sjp.toml", Verdict::failure, error.what(), "Fix it, or sjpd will not start again."};
  }
}

/// The hook tells a job of this name about itself, and `--test-only` queues nothing.
std::string probe_output() {
  try {
    return run_command({"sbatch", "--test-only", "-J", "sjp-doctor", "--wrap", "true"},
                       {.timeout_s = 30})
        .err;
  } catch (const Error& error) {
    return error.what();
  }
}

std::string line_after(const std::string& output, std::string_view tag) {
  const std::size_t found = output.find(tag);
  if (found == std::string::npos) return "";
  const std::size_t start = found + tag.size();
  return output.substr(start, output.find('\n', start) - start);
}

/// The value of `key=` in the hook's line.
std::string field_of(const std::string& line, const std::string& key) {
  for (const std::string& word : split(line, ' ')) {
    if (word.starts_with(key + "=")) return word.substr(key.size() + 1);
  }
  return "";
}

Finding core_finding(const std::string& line, const std::string& fault) {
  const std::string core = field_of(line, "core");
  const std::string lua = "Lua " + field_of(line, "lua");
  if (core == "ok") return {"core", Verdict::ok, "loads in the controller's " + lua};
  if (core == "fused") {
    return {"core", Verdict::failure, "is off, since slurmctld once died inside it",
            "Keep slurmctld's log for a bug report, then remove the file `fuse` beside the table."};
  }
  return {"core", Verdict::failure, "does not run in the controller's " + lua + ": " + fault,
          "It must lie beside sjp.lua, and SlurmUser must be able to write in state_dir."};
}

std::vector<Finding> hook_findings(const Json& status) {
  const std::string output = probe_output();
  const std::string line = line_after(output, "sjp-hook ");
  const std::string fault = line_after(output, "sjp-hook-fault ");
  if (line.empty()) {
    const Names lines = split(output, '\n');
    return {{"hook", status.at("mode") == "observe" ? Verdict::warning : Verdict::failure,
             "sjp.place did not answer a trial submission: " +
                 (lines.empty() ? "sbatch said nothing" : lines.back()),
             "Call sjp.place in job_submit.lua, before any line that returns, and run scontrol "
             "reconfigure."}};
  }
  std::vector<Finding> findings = {{"hook", Verdict::ok, "slurmctld has loaded sjp.lua"},
                                   core_finding(line, fault)};
  if (field_of(line, "version") != shown_field(status, "version")) {
    findings[0] = {"hook", Verdict::warning,
                   "is version " + field_of(line, "version") + ", and sjpd is " +
                       shown_field(status, "version"),
                   "Touch job_submit.lua, so that slurmctld loads it again, and restart sjpd."};
  }
  if (field_of(line, "rule") == "after") {
    findings.push_back(
        {"site rule", Verdict::note,
         "sjp.place does not know your rule's choice, so it declines where partitions differ",
         "Call it after your rule, with a fourth argument, as the example job_submit.lua does."});
  }
  if (field_of(line, "core") == "ok" && field_of(line, "table") != "ok") {
    findings.push_back({"table", Verdict::failure, "the hook has none: " + fault,
                        "In job_submit.lua, set sjp.config.table_path = \"" +
                            shown_field(status, "state_dir") + "/table\"."});
  }
  return findings;
}

Json examine(const Invocation& invocation) {
  Json rows = Json::array();
  Json status;
  try {
    status = ask(invocation, {.command = "status"});
  } catch (const Error& error) {
    append_findings(rows, {{"sjpd", Verdict::failure, error.what(),
                            "Run systemctl start sjpd; if it fails, see journalctl -u sjpd."},
                           settings_finding(invocation.config)});
    return rows;
  }
  rows = ask(invocation);
  if (!status.at("demo_speed").is_null()) return rows;
  const bool reaches_controller =
      std::ranges::none_of(rows, [](const Json& row) { return row.at("check") == "controller"; });
  const auto lua = std::ranges::find_if(rows, [](const Json& row) {
    return row.at("check") == "Lua" && (row.at("verdict") == to_string(Verdict::warning) ||
                                        row.at("verdict") == to_string(Verdict::failure));
  });
  if (lua != rows.end()) {
    // It comes first, since the next step of the rollout would stop slurmctld.
    std::rotate(rows.begin(), lua, std::next(lua));
  } else if (reaches_controller) {
    append_findings(rows, hook_findings(status));
  }
  append_findings(rows, {settings_finding(status.at("config"))});
  return rows;
}

void print_finding(const Json& row) {
  const std::string verdict = row.at("verdict");
  Style style = verdict == to_string(Verdict::ok) ? Style::good : Style::caution;
  if (verdict == to_string(Verdict::failure)) style = Style::bad;
  constexpr std::size_t width = 9;
  std::cout << styled(verdict, style) << std::string(width - verdict.size(), ' ');
  print_line(shown_field(row, "check") + ": " + shown_field(row, "finding"));
  if (const std::string mend = row.at("mend"); !mend.empty()) {
    print_line(std::string(width, ' ') + "-> " + mend);
  }
}

}  // namespace

int run_doctor(const Invocation& invocation) {
  const Json rows = examine(invocation);
  if (invocation.for_people()) {
    std::ranges::for_each(rows, print_finding);
  } else {
    print_rows(rows, invocation.format);
  }
  const auto fails = [](const Json& row) {
    return row.at("verdict") == to_string(Verdict::failure);
  };
  return std::ranges::any_of(rows, fails) ? 1 : 0;
}

}  // namespace sjp
