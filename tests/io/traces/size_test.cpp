#include <sys/resource.h>

#include <boost/test/unit_test.hpp>
#include <cstdio>

#include "io/text/text_input.hpp"
#include "io/traces/sacct.hpp"
#include "tests/support/skip.hpp"

using namespace sjp;

BOOST_AUTO_TEST_CASE(five_million_rows_take_under_200_bytes_a_job, *test::needs_plain_allocator()) {
  constexpr std::int64_t rows = 5'000'000;
  // Neither ids nor submissions come in order, so that every step of sorting is paid for.
  const auto source = [line = std::string("JobID|User|Account|Submit|Elapsed|Timelimit|ReqTRES\n"),
                       row = 0L](char* buffer, std::size_t size) mutable {
    if (line.empty() && row < rows) {
      line.resize(100);
      line.resize(static_cast<std::size_t>(std::snprintf(
          line.data(), line.size(), "%ld|u%ld|a|%ld|00:10:00|1-00:00:00|cpu=4,mem=8G,node=1\n",
          (row ^ 5) + 1, row % 5000, 1'700'000'000 + (row ^ 3))));
      ++row;
    }
    const std::size_t count = line.copy(buffer, size);
    line.erase(0, count);
    return count;
  };
  const Trace trace = read_sacct(TextInput("rows", source));
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  BOOST_TEST(std::ssize(trace.jobs) == rows);
  BOOST_TEST_MESSAGE("peak memory: " << usage.ru_maxrss * 1024 / rows << " bytes a job");
  BOOST_TEST(usage.ru_maxrss * 1024 / rows < 200);
}
