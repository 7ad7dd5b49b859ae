#include "io/slurm/leaks.hpp"

#include <span>

// libslurm exports it, but its header is not installed. It leaves a null pointer, so a release that
// does free the text does not free it twice.
extern "C" void slurm_xfree(void** item);

// A field that this release does not have is passed over.
#define FREE(field) \
  if constexpr (requires { record.field; }) slurm_xfree(reinterpret_cast<void**>(&record.field))

namespace sjp::slurm {
namespace {

template <class Record>
void for_each(Record* records, std::uint32_t count, const auto& free_texts) {
  if (records == nullptr) return;
  for (Record& record : std::span(records, count)) free_texts(record);
}

}  // namespace

void free_jobs(job_info_msg_t* reply) {
  for_each(reply->job_array, reply->record_count, [](auto& record) {
    FREE(admin_comment);
    FREE(cluster_features);
    FREE(container_id);
    FREE(cronspec);
    FREE(failed_node);
    FREE(licenses_allocated);
    FREE(prefer);
    FREE(resv_ports);
    FREE(system_comment);
  });
  slurm_free_job_info_msg(reply);
}

void free_nodes(node_info_msg_t* reply) {
  for_each(reply->node_array, reply->record_count, [](auto& record) {
    FREE(bcast_address);
    FREE(comment);
    FREE(extra);
    FREE(gpu_spec);
    FREE(instance_type);
    FREE(parameters);
  });
  slurm_free_node_info_msg(reply);
}

void free_partitions(partition_info_msg_t* reply) {
  for_each(reply->partition_array, reply->record_count, [](auto& record) { FREE(nodesets); });
  slurm_free_partition_info_msg(reply);
}

void free_reservations(reserve_info_msg_t* reply) {
  for_each(reply->reservation_array, reply->record_count, [](auto& record) {
    FREE(comment);
    FREE(groups);
  });
  slurm_free_reservation_info_msg(reply);
}

}  // namespace sjp::slurm
