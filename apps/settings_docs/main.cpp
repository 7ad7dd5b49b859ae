// Writes what is generated from the declarations in model/settings/settings.hpp. It is not
// installed.
#include <iostream>
#include <utility>

#include "conf/settings_keys.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

struct Format {
  std::string (*section)(const std::string& name);
  std::string (*key)(const SettingsKey& key);
};

std::string assignment(const SettingsKey& key) {
  return std::string(key.last_part()) + " = " + key.value_text();
}

std::string comment(std::string_view text) {
  constexpr std::size_t width = 100;
  Names lines = {"#"};
  for (const std::string& word : split(text, ' ')) {
    if (lines.back().size() + word.size() >= width) lines.emplace_back("#");
    lines.back() += " " + word;
  }
  return join(lines, "\n") + "\n";
}

constexpr Format example = {.section = [](const std::string& name) { return "\n[" + name + "]\n"; },
                            .key =
                                [](const SettingsKey& key) {
                                  // The rollout edits this one in place.
                                  return comment(key.help) +
                                         (key.name == "general.mode" ? "" : "#") + assignment(key) +
                                         "\n";
                                }};

constexpr Format manual = {.section =
                               [](const std::string& name) {
                                 return "\n## [" + name +
                                        "]\n\n| Key | Default | Meaning |\n|---|---|---|\n";
                               },
                           .key =
                               [](const SettingsKey& key) {
                                 return "| `" + std::string(key.last_part()) + "` | `" +
                                        key.value_text() + "` | " + std::string(key.help) + " |\n";
                               }};

/// Code becomes bold.
std::string scdoc(std::string_view markdown) {
  std::string text;
  for (const char letter : markdown) {
    if (letter == '_' || letter == '*' || letter == '\\') text += '\\';
    text += letter == '`' ? '*' : letter;
  }
  return text;
}

constexpr Format man_page = {
    .section = [](const std::string& name) { return "\n## [" + scdoc(name) + "]\n"; },
    .key =
        [](const SettingsKey& key) {
          return scdoc("\n`" + assignment(key) + "`\n\t" + std::string(key.help) + "\n");
        }};

void write_keys(const Format& format) {
  Settings defaults;
  std::string section;
  for (const SettingsKey& key : keys_of(defaults)) {
    if (std::exchange(section, key.section()) != key.section())
      std::cout << format.section(section);
    std::cout << format.key(key);
  }
}

/// Copies a page from standard input, with the keys in place of what lay between its two markers.
bool fill_page(const Format& format) {
  int markers = 0;
  for (std::string line; std::getline(std::cin, line);) {
    const bool is_marker = line.find("generated from settings.hpp") != std::string::npos;
    if (is_marker && ++markers == 2) {
      write_keys(format);
      std::cout << '\n';
    }
    if (is_marker || markers != 1) std::cout << line << '\n';
  }
  return markers == 2;
}

}  // namespace
}  // namespace sjp

int main(int argc, char** argv) {
  using namespace sjp;
  const std::string_view what = argc == 2 ? argv[1] : "";
  if (what == "example") {
    std::cout
        << "# Settings of sjpd and sjpctl. Every value shown is the default; see sjp.toml(5).\n"
           "# After an edit: sjpd --check-config && sjpctl reload\n";
    write_keys(example);
    return 0;
  }
  if ((what == "manual" || what == "man") && fill_page(what == "man" ? man_page : manual)) return 0;
  std::cerr
      << "usage: settings_docs example, or settings_docs manual|man <PAGE, where two lines of "
         "PAGE say \"generated from settings.hpp\"\n";
  return 2;
}
