-- An example job_submit.lua. Copy it beside slurm.conf and set JobSubmitPlugins=lua, or add its
-- three uses of `sjp` to the script that you have.

-- If sjp is ever removed, submissions go on without it.
local loaded, sjp = pcall(function() return dofile("@SJP_HOOK_DIR@/sjp.lua") end)
if not loaded then slurm.log_error("sjp is not loaded: %s", tostring(sjp)) end

function slurm_job_submit(job_desc, part_list, submit_uid)
  local routed = job_desc.partition == nil

  -- The site's checks and its own rule go here. With no rule, Slurm uses the default partition.

  if loaded then sjp.place(job_desc, submit_uid, part_list, routed) end
  return slurm.SUCCESS
end

function slurm_job_modify(job_desc, job_rec, _part_list, modify_uid)
  if loaded then
    return sjp.modify(job_desc, job_rec, modify_uid)
  end
  return slurm.SUCCESS
end
