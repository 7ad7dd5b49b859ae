// From files to the logical lines of slurm.conf: comments, continuations and includes.
#include <algorithm>
#include <cstdlib>
#include <memory>

#include "io/slurm_conf/scontrol.hpp"
#include "io/text/text_input.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

using slurm_conf::Line;

constexpr std::size_t max_include_depth = 16;
constexpr std::int64_t max_included_files = 10'000;

/// Empty if there is no such file.
std::string real_path(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> real(realpath(path.c_str(), nullptr),
                                                         &std::free);
  return real ? real.get() : "";
}

/// Drops the comment and the backslashes that escape, and says whether the line goes on.
bool append_uncommented(std::string& text, std::string_view line) {
  constexpr std::string_view no_break_space = "\xc2\xa0";
  for (std::size_t at = 0; at < line.size() && line[at] != '#'; ++at) {
    if (line.substr(at).starts_with(no_break_space)) {
      text += ' ';
      ++at;
      continue;
    }
    if (line[at] == '\\') {
      const std::string_view rest = line.substr(++at);
      const std::size_t next = rest.find_first_not_of(" \t");
      if (next == std::string_view::npos || (next > 0 && rest[next] == '#')) return true;
    }
    text += line[at];
  }
  return false;
}

class Loader {
 public:
  /// Without a folder, nothing can be included.
  Loader(SlurmConfText& text, std::optional<std::string> folder)
      : text_(text), folder_(std::move(folder)) {}

  void load(TextInput input, std::vector<Line>& lines) {
    for (Line& line : logical_lines(input)) {
      const std::string key = slurm_conf::first_key(line.text);
      const std::string_view rest = std::string_view(line.text).substr(key.size());
      if (key == "include" && rest.find_first_of(" \t") == 0) {
        include(line, std::string(trim(rest)), lines);
      } else if (line.text.starts_with("{%") || line.text.starts_with("{#")) {
        note_template(line);
      } else {
        if (key == "clustername") cluster_name_ = lower_case(trim(rest.substr(rest.find('=') + 1)));
        lines.push_back(std::move(line));
      }
    }
  }

  void load_file(const std::string& path, std::vector<Line>& lines) {
    open_files_.push_back(real_path(path));
    load(TextInput::open(path, settings_limits), lines);
    open_files_.pop_back();
  }

 private:
  std::vector<Line> logical_lines(TextInput& input) {
    std::vector<Line> physical;
    while (const auto line = input.next_line()) {
      physical.push_back({input.origin(), std::string(*line)});
      bytes_ += std::ssize(*line) + std::ssize(input.name());
      if (bytes_ > 4 * settings_limits.unpacked_bytes) {
        throw Error(text_.name + " is too large with all that it includes");
      }
    }
    std::vector<Line> lines;
    bool goes_on = false;
    for (const Line& line : slurm_conf::restate_scontrol(physical)) {
      if (!goes_on) lines.push_back({line.origin, ""});
      goes_on = append_uncommented(lines.back().text, line.text);
    }
    for (Line& line : lines) line.text = std::string(trim(line.text));
    std::erase_if(lines, [](const Line& line) { return line.text.empty(); });
    return lines;
  }

  void note_template(const Line& line) {
    if (noted_template_) return;
    noted_template_ = true;
    text_.warnings.push_back(line.origin +
                             ": a template's {% %} lines are passed over, so every branch is read");
  }

  void include(const Line& line, std::string name, std::vector<Line>& lines) {
    const auto refuse = [&](const std::string& why) {
      throw Error(line.origin + ": cannot include " + name + ": " + why);
    };
    std::erase(name, '"');
    if (const std::size_t at = name.find("%c"); at != std::string::npos) {
      name.replace(at, 2, cluster_name_);
    }
    if (name.find('*') != std::string::npos) {
      text_.warnings.push_back(line.origin + ": Slurm does not expand *, and skips " + name);
      return;
    }
    if (!folder_) refuse("this text has no folder");
    std::string path = name.starts_with('/') ? name : *folder_ + name;
    if (real_path(path).empty()) {
      // A copy of /etc/slurm still names its parts by where they were. The longest match wins.
      for (std::size_t slash = name.find('/');
           slash != std::string::npos && real_path(path).empty();
           slash = name.find('/', slash + 1)) {
        path = *folder_ + name.substr(slash + 1);
      }
      if (real_path(path).empty()) refuse("there is no such file");
      text_.warnings.push_back(line.origin + ": there is no " + name + ", so " + path + " is read");
    }
    if (contains(open_files_, real_path(path))) refuse("it includes itself, in a loop");
    if (open_files_.size() > max_include_depth) {
      refuse("includes nest deeper than the limit of " + std::to_string(max_include_depth));
    }
    if (++included_ > max_included_files) {
      refuse("the limit is " + counted(max_included_files, "include"));
    }
    load_file(path, lines);
  }

  SlurmConfText& text_;
  std::optional<std::string> folder_;
  std::string cluster_name_;
  Names open_files_;
  std::int64_t included_ = 0;
  std::int64_t bytes_ = 0;
  bool noted_template_ = false;
};

}  // namespace

SlurmConfText load_slurm_conf(const std::string& path) {
  SlurmConfText text{.name = path == "-" ? "standard input" : path};
  const std::string folder = path == "-" ? "./" : path.substr(0, path.rfind('/') + 1);
  Loader loader(text, folder.empty() ? "./" : folder);
  loader.load_file(path, text.lines);
  const std::string topology = folder + "topology.conf";
  const bool wanted = std::ranges::any_of(text.lines, [](const Line& line) {
    return lower_case(line.text).find("topologyplugin") != std::string::npos;
  });
  if (wanted && path != "-" && !real_path(topology).empty()) {
    loader.load_file(topology, text.topology);
  }
  if (path != "-" && !real_path(folder + "topology.yaml").empty())
    text.warnings.emplace_back(
        "topology.yaml is not modelled: jobs get their nodes as if it were not there");
  return text;
}

SlurmConfText slurm_conf_from_string(std::string_view text, const std::string& name) {
  SlurmConfText loaded{.name = name};
  Loader(loaded, std::nullopt).load(TextInput::of_bytes(name, text, settings_limits), loaded.lines);
  return loaded;
}

}  // namespace sjp
