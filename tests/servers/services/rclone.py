"""rclone's remote control, copying between local folders."""

from api import Api
from checks import Checks, Exit, auto
from install import Packages
from sandbox import HOST, Sandbox

PACKAGES = Packages(conda=("rclone",))
ASYNC = {"_async": True}


def run(sandbox: Sandbox, checks: Checks) -> str:
    address = f"{HOST}:{sandbox.free_port()}"
    sandbox.write("from/a.txt", "text")
    login = ["--rc-user=test", "--rc-pass=of-the-test"]
    # A clone of a local file would not be slowed by a bandwidth limit.
    sandbox.start("rclone", "rcd", "--rc-addr", address, "--local-no-clone", *login)
    api = Api(f"http://{address}", {"Authorization": "Basic dGVzdDpvZi10aGUtdGVzdA=="})
    version = sandbox.wait_for(lambda: api.send("POST", "/core/version", {}))

    def copy(source: str) -> list[str]:
        return auto(api, "POST", "/sync/copy", {"srcFs": source, "dstFs": "to", **ASYNC})

    checks.expect("a copy", Exit.SUCCEEDED, copy("from"), "endTime")
    checks.expect("one of a missing folder", Exit.FAILED, copy("missing"), "directory not found")

    sandbox.write("other/a.txt", "another text")
    check = auto(api, "POST", "/operations/check", {"srcFs": "from", "dstFs": "other", **ASYNC})
    checks.expect("a check that finds a difference", Exit.FAILED, check, "differences found")
    missing = {"_path": "sync/copy", "srcFs": "missing", "dstFs": "to"}
    batch = auto(api, "POST", "/job/batch", {"inputs": [{"_path": "rc/noop"}, missing], **ASYNC})
    checks.expect("a batch with a failure", Exit.FAILED, batch, "directory not found")
    command = auto(api, "POST", "/core/command", {"command": "ls", "arg": ["missing"], **ASYNC})
    checks.expect("a command that fails", Exit.FAILED, command, "directory not found")

    # The limit would make this copy last for a quarter of an hour.
    sandbox.write("large/b.txt", "x" * 10_000_000)
    api.send("POST", "/core/bwlimit", {"rate": "10k"})
    checks.expect_cancel("a cancel", api, copy("large"), "as canceled")
    # Every call is a job, so the copy is the last one that has an error.
    jobs = [
        api.send("POST", "/job/status", {"jobid": job})
        for job in sorted(api.send("POST", "/job/list", {})["jobids"])
    ]
    errors = [job["error"] for job in jobs if job["error"]]
    checks.confirm(errors[-1], "context canceled")
    return str(version["version"])
