#include "apps/sjpd/daemon/backend.hpp"

#include <chrono>

#include "io/slurm/slurm.hpp"
#include "io/table_file/table_file.hpp"

namespace sjp {
namespace {

class SlurmBackend final : public Backend {
 public:
  explicit SlurmBackend(const std::string& table_path) : writer_(table_path) {}

  Controller& controller() override { return *controller_; }
  Time now() override {
    return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
  }
  void publish(const Table& table) override { writer_.write(table); }

 private:
  std::shared_ptr<Controller> controller_ = connect_slurm();
  TableWriter writer_;
};

}  // namespace

std::unique_ptr<Backend> slurm_backend(const std::string& table_path) {
  return std::make_unique<SlurmBackend>(table_path);
}

}  // namespace sjp
