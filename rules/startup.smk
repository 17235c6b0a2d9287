from genewinnow.pipeline import startup
from genewinnow.pipeline.server import start_server

if RUN.is_main:
    startup.start_run(OUT)
if RUN.is_on_node and not GPU:
    startup.hide_gpus_not_given(RUN.was_given_gpus)


onstart:
    startup.protect_models(settings, RUN.rules_to_run())
    startup.place_caches(on_cluster=RUN.submits)
    if GPU:
        startup.prepare_gpus(RUN.rules_to_run(), on_cluster=RUN.submits)
    if not RUN.submits:
        RUN.lift_usual_rate_limit()
        shell.prefix("set -euo pipefail; " + start_server().replace("{", "{{").replace("}", "}}"))


onsuccess:
    startup.end_run()
