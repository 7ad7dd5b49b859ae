#include "io/terminal/program.hpp"

#include <cstdio>
#include <iostream>

#include "io/terminal/style.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

int run_and_report(std::string_view program, const std::function<int()>& body) {
  const auto fail = [program](std::string_view cause, int status) {
    std::cerr << styled(std::string(program) + ":", Style::bad, Stream::err) << ' '
              << printable(cause) << '\n';
    return status;
  };
  try {
    const int status = body();
    const bool written = std::cout.flush() && std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
    return written ? status : fail("cannot write to standard output", 1);
  } catch (const UsageError& error) {
    return fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
}

}  // namespace

int run_main(std::string_view program, const std::function<int()>& body) noexcept {
  try {
    return run_and_report(program, body);
  } catch (...) {
    std::fputs("an unknown failure\n", stderr);
    return 1;
  }
}

void print_warning(std::string_view text) {
  std::cerr << styled("warning:", Style::caution, Stream::err) + " " + printable(text) + "\n";
}

}  // namespace sjp
