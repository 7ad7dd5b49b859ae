#include "apps/sjpsim/commands.hpp"
#include "apps/sjpsim/job_array.hpp"
#include "io/terminal/program.hpp"

namespace sjp {
namespace {

void dispatch(const Flags& flags) {
  switch (flags.command) {
    case Command::compare:
      return run_compare(flags);
    case Command::why:
      return run_why(flags);
    case Command::job:
      return run_job(flags);
    case Command::advise:
      return run_advise(flags);
    case Command::effect:
      return run_effect(flags);
    case Command::diff:
      return run_diff(flags);
    case Command::validate:
      return flags.tests_forecast ? run_forecast_test(flags) : run_validate(flags);
    case Command::tune:
      return run_tune(flags);
    case Command::capture:
      return run_capture(flags);
  }
}

}  // namespace
}  // namespace sjp

int main(int argc, char** argv) {
  return sjp::run_main("sjpsim", [&] {
    try {
      if (const auto flags = sjp::parse_flags(argc, argv)) sjp::dispatch(*flags);
    } catch (const sjp::JobArrays::TaskDone&) {
      return 0;
    }
    return 0;
  });
}
