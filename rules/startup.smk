from genewinnow.pipeline.earlier import keep_earlier_models
from genewinnow.pipeline.startup import end_run, hide_gpus_not_given, place_caches, prepare_gpus, start_run

if workflow.is_main_process:
    start_run(OUT)
if workflow.remote_exec and not GPU:
    hide_gpus_not_given(workflow.global_resources)


onstart:
    place_caches(on_cluster=workflow.non_local_exec)
    if GPU:
        prepare_gpus(workflow.dag.needrun_jobs(), on_cluster=workflow.non_local_exec)
    if notice := keep_earlier_models(OUT):
        logger.warning(notice)


onsuccess:
    end_run()
