// `sjp.place()` called from Lua 5.1 on 5,000 synthetic nodes, against a plain Lua loop that scores
// each node once. Times are the thread's CPU time, so other work on the machine counts for little.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <lua.hpp>
#include <random>

#include "io/table_file/table_file.hpp"
#include "model/util/error.hpp"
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
Table busy_table(std::mt19937& random, const std::string& score) {
  const test::Rack model = test::Rack::slim_fat();
  test::Rack rack;
  for (int count = 0; count < node_count;) {
    for (const Partition& partition : model.cluster.partitions) {
      for (const NodeIndex index : partition.nodes) {
        if (count == node_count) break;
        const Tres& size = model.cluster.nodes[index].capacity;
        rack.add_node("node" + std::to_string(10000 + count++), size.cpus, size.mem_mb,
                      {partition.name});
        rack.states.back().allocated = {
            .cpus = static_cast<std::int32_t>(random() % size.cpus),
            .mem_mb = static_cast<std::int64_t>(random() % size.mem_mb)};
      }
      rack.partition(partition.name).priority_tier = partition.priority_tier;
    }
  }
  // For a score that learns: as many shapes as it keeps.
  for (int cpus = 1; cpus <= 128; cpus *= 2) rack.enqueue(test::ask(cpus, cpus * (4 * test::gb)));
  rack.settings.policy.score = score;
  return rack.table();
}

/// place_bench.lua, in a Lua of its own.
class Script {
 public:
  explicit Script(const std::string& table_path) {
    luaL_openlibs(lua_.get());
    check(luaL_loadfile(lua_.get(), test::source_path("tests/bench/hook/place_bench.lua").c_str()));
    lua_pushstring(lua_.get(), test::build_path("lib/sjp").c_str());
    lua_pushstring(lua_.get(), table_path.c_str());
    check(lua_pcall(lua_.get(), 2, 1, 0));
  }

  struct Call {
    double result = 0;
    double took_us = 0;
  };

  Call call(const char* function, const Tres& amount = {}) {
    lua_getfield(lua_.get(), -1, function);
    lua_pushnumber(lua_.get(), amount.cpus);
    lua_pushnumber(lua_.get(), static_cast<double>(amount.mem_mb));
    const double start_us = cpu_time_us();
    check(lua_pcall(lua_.get(), 2, 1, 0));
    const Call done{.result = lua_tonumber(lua_.get(), -1), .took_us = cpu_time_us() - start_us};
    lua_pop(lua_.get(), 1);
    return done;
  }

 private:
  void check(int status) {
    if (status != 0) throw Error(lua_tostring(lua_.get(), -1));
  }

  std::unique_ptr<lua_State, decltype(&lua_close)> lua_{luaL_newstate(), lua_close};
};

class Bench {
 public:
  explicit Bench(const std::string& score) : table_(busy_table(random_, score)) {
    for (NodeIndex node = 0; node < node_count; ++node)
      baseline_.call("add_node", table_.load->room.free(node));
  }

  /// In each round the loop runs once, and the hook is measured from 150 claims up to 250.
  void run(const char* what, int calls_to_a_table) {
    std::vector<double> loops;
    std::vector<double> calls;
    while (calls.size() < 10000) {
      loops.push_back(baseline_.call("score_each_node", draw_job()).took_us);
      // A queue read from the future outdates every claim.
      publish(+1);
      place();
      publish(-100);
      for (double pins = 0; pins < claim_count + 50;) {
        const bool measured = pins >= claim_count - 50;
        if (measured && calls.size() % calls_to_a_table == 0) publish(-100);
        const auto [pinned, took_us] = place();
        if (measured) calls.push_back(took_us);
        pins += pinned;
      }
    }
    const double loop_us = quantile(loops, 0.5);
    const double p99_us = quantile(calls, 0.99);
    std::printf("sjp.place, %s: median %.0f us, p99 %.0f us = 1/%.0f of the loop's %.0f us\n", what,
                quantile(calls, 0.5), p99_us, loop_us / p99_us, loop_us);
  }

 private:
  Script::Call place() {
    hook_.call("next_job", draw_job());
    return hook_.call("place");
  }

  Tres draw_job() {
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
  Table table_;
  test::TempDir folder_;
  TableWriter writer_{folder_.path("table")};
  Script hook_{folder_.path("table")};
  Script baseline_{folder_.path("table")};
};

}  // namespace

int main() try {
  for (const char* score : {"sparing", "phi", "snug", "gaps"}) {
    std::printf("score = %s\n", score);
    Bench bench(score);
    bench.run("a new table each second, at 250 calls a second", 250);
    bench.run("a new table before every call", 1);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "place_bench: %s\n", error.what());
  return 1;
}
