// What libFuzzer calls: `fuzzer --target=NAME --seeds=FOLDER [libFuzzer's flags] FOLDER`.
// Without a target it lists them.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <span>

#include "tests/fuzz/targets.hpp"

namespace {

sjp::fuzz::Target chosen;

std::string flag_value(std::span<char*> arguments, std::string_view flag) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(flag)) return std::string(argument.substr(flag.size()));
  }
  return {};
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** values) {
  const std::span arguments(*values, static_cast<std::size_t>(*count));
  const std::string name = flag_value(arguments, "--target=");
  for (const sjp::fuzz::Target& target : sjp::fuzz::targets()) {
    if (name.empty()) std::puts(std::string(target.name).c_str());
    if (target.name == name) chosen = target;
  }
  if (chosen.check == nullptr) {
    if (!name.empty()) std::fprintf(stderr, "there is no target %s\n", name.c_str());
    std::exit(name.empty() ? 0 : 2);
  }
  const std::string folder = flag_value(arguments, "--seeds=");
  if (folder.empty()) return 0;
  int number = 0;
  for (const std::string& seed : chosen.seeds()) {
    std::ofstream(folder + "/seed-" + std::to_string(++number)) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  (void)sjp::fuzz::accepts(chosen, {reinterpret_cast<const char*>(data), size});
  return 0;
}
