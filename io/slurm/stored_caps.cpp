#include "io/slurm/stored_caps.hpp"

#include <slurm/slurmdb.h>

#include <cerrno>

#include "io/slurm/library.hpp"
#include "model/util/strings.hpp"

namespace sjp::slurm {
namespace {

using SlurmList =
    Owned<std::remove_pointer_t<decltype(slurm_list_create(nullptr))>, slurm_list_destroy>;

/// A connection to slurmdbd, about one QOS.
class QosConnection {
 public:
  explicit QosConnection(std::string qos)
      : name_(std::move(qos)), names_(slurm_list_create(nullptr)) {
    slurm_list_append(names_.get(), name_.data());
    condition_.name_list = names_.get();
    errno = 0;
    connection_ = slurmdb_connection_get(nullptr);
    if (connection_ == nullptr) fail("reach slurmdbd", errno);
  }
  QosConnection(const QosConnection&) = delete;
  QosConnection& operator=(const QosConnection&) = delete;
  ~QosConnection() { slurmdb_connection_close(&connection_); }

  SlurmList get() {
    SlurmList found(slurmdb_qos_get(connection_, &condition_));
    if (!found) fail("read QOS " + name_ + " from slurmdbd", errno);
    return found;
  }

  void modify(slurmdb_qos_rec_t& changes) {
    errno = 0;
    const SlurmList changed(slurmdb_qos_modify(connection_, &condition_, &changes));
    if (!changed || slurm_list_count(changed.get()) == 0 ||
        slurmdb_connection_commit(connection_, true) != SLURM_SUCCESS) {
      fail("change QOS " + name_ + " in slurmdbd", errno);
    }
  }

 private:
  std::string name_;
  SlurmList names_;
  slurmdb_qos_cond_t condition_{};
  void* connection_ = nullptr;
};

/// slurmdbd writes limits as `1=64,2=4096`, where 1 is CPUs.
std::int32_t cpus_in(const char* limits) {
  for (const std::string_view limit : split(text_of(limits))) {
    if (limit.starts_with("1="))
      return cap_of(parse_number<std::uint64_t>(limit.substr(2)).value_or(NO_VAL64));
  }
  return no_cap;
}

std::string cpu_limit_text(std::int32_t cpus) {
  return "1=" + (cpus == no_cap ? no_limit_text() : std::to_string(cpus));
}

}  // namespace

std::optional<CpuCaps> read_stored_caps(const std::string& qos) {
  const SlurmList found = QosConnection(qos).get();
  const auto records = items_of<slurmdb_qos_rec_t>(found.get());
  if (records.size() != 1) return std::nullopt;
  return CpuCaps{.per_user = cpus_in(records[0]->max_tres_pu),
                 .per_account = cpus_in(records[0]->max_tres_pa)};
}

void store_caps(const std::string& qos, CpuCaps caps) {
  // slurmdbd takes an empty name for every QOS.
  if (qos.empty()) throw ControllerError("cannot change a QOS without a name");
  std::string per_user = cpu_limit_text(caps.per_user);
  std::string per_account = cpu_limit_text(caps.per_account);
  slurmdb_qos_rec_t changes{};
  slurmdb_init_qos_rec(&changes, false, NO_VAL);
  // Only what differs is sent, and it is read back: releases differ in what a value means.
  const std::optional<CpuCaps> before = read_stored_caps(qos);
  if (!before) throw ControllerError("slurmdbd knows no QOS " + qos);
  if (before == caps) return;
  if (before->per_user != caps.per_user) changes.max_tres_pu = per_user.data();
  if (before->per_account != caps.per_account) changes.max_tres_pa = per_account.data();
  QosConnection(qos).modify(changes);
  if (read_stored_caps(qos) != caps)
    throw ControllerError("slurmdbd holds other caps for QOS " + qos + " than it was sent");
}

}  // namespace sjp::slurm
