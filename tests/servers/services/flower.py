"""Flower, with a Celery worker and Redis."""

from api import Api
from checks import Checks, Exit, auto
from install import Packages
from sandbox import HOST, Sandbox

PACKAGES = Packages(conda=("redis-server",), pip=("celery", "flower", "redis", "packaging"))
DIVIDE = "/api/task/async-apply/divide"


def run(sandbox: Sandbox, checks: Checks) -> str:
    redis_port = sandbox.free_port()
    port = sandbox.free_port()
    sandbox.start("redis-server", "--bind", HOST, "--port", str(redis_port), "--save", "")
    sandbox.wait_for_port(redis_port)
    sandbox.env["CELERY_BROKER_URL"] = f"redis://{HOST}:{redis_port}/0"
    sandbox.env["CELERY_RESULT_BACKEND"] = f"redis://{HOST}:{redis_port}/1"
    sandbox.env["FLOWER_UNAUTHENTICATED_API"] = "true"
    sandbox.copy_worker("celery_tasks.py")
    sandbox.start("celery", "--app=celery_tasks", "worker", "--pool=solo", "--without-mingle")
    sandbox.start("celery", "--app=celery_tasks", "flower", f"--address={HOST}", f"--port={port}")
    api = Api(f"http://{HOST}:{port}")
    sandbox.wait_for(lambda: api.send("GET", "/healthcheck"))

    checks.expect("a task", Exit.SUCCEEDED, auto(api, "POST", DIVIDE, {"args": [5, 4]}), "1.25")
    by_zero = auto(api, "POST", DIVIDE, {"args": [5, 0]})
    checks.expect("one that raises", Exit.FAILED, by_zero, "ZeroDivisionError")

    # An earlier result stays under a reused ID while the task waits, and a success stays for good.
    for what, divisor, code, text, options in [
        ("a chosen ID", 0, Exit.FAILED, "ZeroDivisionError", []),
        ("that ID after a failure", 4, Exit.SUCCEEDED, "1.25", []),
        ("that ID after a success", 0, Exit.UNKNOWN, "this run", ["--retry-for", "3s"]),
    ]:
        task = {"args": [5, divisor], "countdown": 1, "task_id": "reused"}
        checks.expect(what, code, [*auto(api, "POST", DIVIDE, task), *options], text)

    # Celery revokes only a task that has not begun.
    later = auto(api, "POST", DIVIDE, {"args": [5, 4], "countdown": 10, "task_id": "later"})
    checks.expect_cancel("a cancel", api, later, "REVOKED")
    checks.confirm(api.send("GET", "/api/task/result/later")["state"], "REVOKED")
    return sandbox.pip_version("flower")
