"""A single CouchDB node."""

import base64

from api import Api
from checks import Checks, Exit, auto
from install import Packages
from sandbox import HOST, Sandbox

PACKAGES = Packages(conda=("couchdb",))
LOGIN = {"Authorization": "Basic " + base64.b64encode(b"admin:password-of-the-test").decode()}
CONFIG = """\
[couchdb]
single_node = true
database_dir = {folder}/data
view_index_dir = {folder}/data
[chttpd]
bind_address = {host}
port = {port}
[admins]
admin = password-of-the-test
[replicator]
interval = 500
startup_jitter = 10
cluster_start_period = 0
cluster_quiet_period = 1
"""


def replication(api: Api, source: str) -> dict[str, object]:
    return {
        "source": {"url": f"{api.base}/{source}", "headers": LOGIN},
        "target": {"url": f"{api.base}/copy", "headers": LOGIN},
        "create_target": True,
    }


def run(sandbox: Sandbox, checks: Checks) -> str:
    port = sandbox.free_port()
    defaults = sandbox.prefix / "conda/lib/couchdb/etc/default.ini"
    config = sandbox.write("local.ini", CONFIG.format(folder=sandbox.folder, host=HOST, port=port))
    sandbox.env["COUCHDB_INI_FILES"] = f"{defaults} {config}"
    # A node with no name starts no epmd, which would listen on every interface and stay behind.
    sandbox.env["COUCHDB_ARGS_FILE"] = str(sandbox.write("vm.args", "+Bd -noinput\n"))
    sandbox.start("couchdb")
    api = Api(f"http://{HOST}:{port}", LOGIN)
    sandbox.wait_for(lambda: api.send("GET", "/_replicator"))
    api.send("PUT", "/books")
    api.send("POST", "/books", {"title": "Emma"})

    good = auto(api, "POST", "/_replicator", replication(api, "books"))
    checks.expect("a replication", Exit.SUCCEEDED, good, "docs_written")
    missing = auto(api, "PUT", "/_replicator/r2", replication(api, "missing"))
    checks.expect("one from a missing database", Exit.FAILED, missing, "db_not_found")
    watch = auto(api, "GET", "/_scheduler/docs/_replicator/r2")
    checks.expect("a GET of that", Exit.FAILED, watch, "db_not_found")
    filtered = auto(api, "POST", "/_replicator", {**replication(api, "books"), "filter": "no/such"})
    checks.expect("one with a missing filter", Exit.FAILED, filtered, "_design/no")
    return str(api.send("GET", "/")["version"])
