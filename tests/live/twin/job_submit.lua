-- A site's script. The twin sets `order` above this line: "none" without sjp, "before" if the site's
-- rule runs before sjp.place, and "after" if it runs only for jobs that sjp declines.
-- luacheck: read globals order
local sjp = order ~= "none" and dofile("/run/rig/hook/sjp.lua")

local function rule(job)
  if (job.tres_per_node or job.tres_per_job or ""):find("gpu") then return "gpu" end
  return (job.min_mem_per_node or 0) / job.min_cpus >= 16000 and "highmem" or "cpu"
end

function slurm_job_submit(job, part_list, uid)
  local routed = job.partition == nil
  -- So that the twin knows where the job would have been.
  job.comment = job.partition or rule(job)
  if order == "after" and sjp.place(job, uid, part_list) then return slurm.SUCCESS end
  if routed then job.partition = rule(job) end
  if order == "before" then sjp.place(job, uid, part_list, routed) end
  return slurm.SUCCESS
end

function slurm_job_modify(job, record, _part_list, uid)
  return sjp and sjp.modify(job, record, uid) or slurm.SUCCESS
end
