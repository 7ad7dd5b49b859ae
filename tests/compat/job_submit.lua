-- A site's script. It keeps a text of its own in AdminComment, before sjp's mark.
local sjp = dofile("/run/rig/hook/sjp.lua")

function slurm_job_submit(job_desc, part_list, submit_uid)
  if job_desc.comment then job_desc.admin_comment = job_desc.comment end
  sjp.place(job_desc, submit_uid, part_list)
  return slurm.SUCCESS
end

function slurm_job_modify(job_desc, job_rec, _part_list, modify_uid)
  -- So that a job that is lent the flex QOS does not start, and has it taken back.
  if job_desc.qos == "flex" then job_desc.begin_time = os.time() + 3600 end
  return sjp.modify(job_desc, job_rec, modify_uid)
end
