// `sjp.place()` called from Lua 5.1 on 5,000 synthetic nodes, against a plain Lua loop that scores
// each node once. Times are the thread's CPU time, so other work on the machine counts for little.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <lua.hpp>
#include <random>

#include "io/table_file/table_file.hpp"
#include "model/error.hpp"
#include "tests/support/files.hpp"
#include "tests/support/rack.hpp"

using namespace sjp;

namespace {

constexpr int node_count = 5000;
constexpr int claim_count = 200;

double cpu_time_us() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e6 + static_cast<double>(now.tv_nsec) / 1e3;
}

double quantile(std::vector<double> samples, double share) {
  std::ranges::sort(samples);
  return samples[static_cast<std::size_t>(share * static_cast<double>(samples.size() - 1))];
}

/// The slim-fat machine over and over, each node partly used, and so a candidate.
Table busy_table(std::mt19937& random) {
  const test::Rack model = test::Rack::slim_fat();
  test::Rack rack;
  for (int count = 0; count < node_count;) {
    for (const Partition& partition : model.cluster.partitions) {
      for (const NodeIndex index : partition.nodes) {
        if (count == node_count) break;
        const Resources& size = model.cluster.nodes[index].capacity;
        rack.add_node("node" + std::to_string(10000 + count++), size.cpus, size.mem_mb,
                      {partition.name});
        rack.states.back().allocated = {
            .cpus = static_cast<std::int32_t>(random() % size.cpus),
            .mem_mb = static_cast<std::int64_t>(random() % size.mem_mb)};
      }
      rack.partition(partition.name).priority_tier = partition.priority_tier;
    }
  }
  return rack.table();
}

class Bench {
 public:
  Bench() {
    luaL_openlibs(lua_.get());
    check(luaL_loadfile(lua_.get(), test::source_path("tests/bench/hook/place_bench.lua").c_str()));
    lua_pushstring(lua_.get(), test::build_path("lib/sjp").c_str());
    lua_pushstring(lua_.get(), folder_.path("table").c_str());
    check(lua_pcall(lua_.get(), 2, 1, 0));
    for (NodeIndex node = 0; node < node_count; ++node)
      call("add_node", table_.load->room.free(node));
  }

  std::vector<double> plain_loop() {
    std::vector<double> samples(100);
    for (double& sample : samples) sample = timed("score_each_node", draw_job());
    return samples;
  }

  /// Each round has the hook gather 150 claims unmeasured, and is measured up to 250.
  std::vector<double> hook(int calls_to_a_table) {
    std::vector<double> samples;
    int calls = 0;
    while (samples.size() < 4000) {
      // A queue read from the future outdates every claim.
      publish(+1);
      call("next_job", draw_job());
      call("place", {});
      publish(-100);
      for (pins_ = 0; pins_ < claim_count + 50;) {
        const bool measured = pins_ >= claim_count - 50;
        if (measured && ++calls % calls_to_a_table == 0) publish(-100);
        call("next_job", draw_job());
        const double sample = timed("place", {});
        if (measured) samples.push_back(sample);
        pins_ += static_cast<int>(result_);
      }
    }
    return samples;
  }

 private:
  void check(int status) {
    if (status != 0) throw Error(lua_tostring(lua_.get(), -1));
  }

  void call(const char* function, const Resources& amount) {
    lua_getfield(lua_.get(), -1, function);
    lua_pushnumber(lua_.get(), amount.cpus);
    lua_pushnumber(lua_.get(), static_cast<double>(amount.mem_mb));
    check(lua_pcall(lua_.get(), 2, 1, 0));
    result_ = lua_tonumber(lua_.get(), -1);
    lua_pop(lua_.get(), 1);
  }

  double timed(const char* function, const Resources& amount) {
    const double start_us = cpu_time_us();
    call(function, amount);
    return cpu_time_us() - start_us;
  }

  Resources draw_job() {
    const std::int32_t cpus = 1 << (random_() % 6);
    return {.cpus = cpus, .mem_mb = cpus * (std::int64_t{512} << (random_() % 7))};
  }

  /// A table whose load differs from the last one's.
  void publish(Seconds queue_read_in_s) {
    auto load = std::make_shared<Load>(*table_.load);
    load->room.mem_mb[random_() % node_count] += 1;
    table_.load = std::move(load);
    table_.version += 1;
    table_.nodes_read_at = std::time(nullptr);
    table_.queue_read_at = table_.nodes_read_at + queue_read_in_s;
    writer_.write(table_);
  }

  std::mt19937 random_{1};
  Table table_ = busy_table(random_);
  test::TempDir folder_;
  TableWriter writer_{folder_.path("table")};
  std::unique_ptr<lua_State, decltype(&lua_close)> lua_{luaL_newstate(), lua_close};
  double result_ = 0;
  int pins_ = 0;
};

}  // namespace

int main() try {
  Bench bench;
  const double loop_us = quantile(bench.plain_loop(), 0.5);
  std::printf("plain Lua loop over %d nodes: median %.0f us\n", node_count, loop_us);
  const auto report = [&](const char* what, int calls_to_a_table, int target) {
    const std::vector<double> samples = bench.hook(calls_to_a_table);
    const double p99_us = quantile(samples, 0.99);
    std::printf("sjp.place, %s: median %.0f us, p99 %.0f us = 1/%.0f of the loop (target 1/%d)\n",
                what, quantile(samples, 0.5), p99_us, loop_us / p99_us, target);
  };
  report("a new table each second at 250 calls a second", 250, 100);
  report("a new table before every call", 1, 40);
} catch (const std::exception& error) {
  std::fprintf(stderr, "place_bench: %s\n", error.what());
  return 1;
}
