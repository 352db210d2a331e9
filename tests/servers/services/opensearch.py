"""A single OpenSearch node."""

import os
import shutil
import time

from api import Api
from checks import Checks, Exit, auto
from install import Packages
from sandbox import HOST, Sandbox

PACKAGES = Packages(conda=("opensearch",))
REINDEX = "/_reindex?wait_for_completion=false"
CONFIG = """\
discovery.type: single-node
network.host: {host}
http.port: {port}
transport.port: {transport_port}
path.data: {folder}/data
path.logs: {folder}/logs
path.repo: {folder}/snapshots
cluster.routing.allocation.disk.threshold_enabled: false
"""


def start_node(sandbox: Sandbox) -> Api:
    port = sandbox.free_port()
    # It writes into its own folder, and may run as a user who cannot reach the cache.
    conda = shutil.copytree(sandbox.prefix / "conda", sandbox.folder / "conda", symlinks=True)
    config = CONFIG.format(
        folder=sandbox.folder, host=HOST, port=port, transport_port=sandbox.free_port()
    )
    sandbox.write("conda/libexec/opensearch/config/opensearch.yml", config)
    sandbox.env["PATH"] = os.pathsep.join([str(conda / "bin"), os.defpath])
    sandbox.env["OPENSEARCH_TMPDIR"] = str(sandbox.folder)
    sandbox.env["OPENSEARCH_JAVA_HOME"] = str(conda / "lib/jvm")
    sandbox.env["OPENSEARCH_JAVA_OPTS"] = "-Xms512m -Xmx512m"
    user = None
    if os.geteuid() == 0:
        # OpenSearch does not run as root.
        user = "nobody"
        sandbox.output("chown", "-R", "-h", user, str(sandbox.folder))
    sandbox.start("opensearch", user=user)
    api = Api(f"http://{HOST}:{port}")
    sandbox.wait_for(lambda: api.send("GET", "/_cluster/health?wait_for_status=yellow"))
    return api


def reindex(into: str) -> dict[str, object]:
    return {"source": {"index": "books"}, "dest": {"index": into}}


def cancel_a_reindex(api: Api, checks: Checks) -> None:
    # One document at a time, with 100 seconds between them.
    body = {"source": {"index": "books", "size": 1}, "dest": {"index": "slow"}}
    throttled = auto(api, "POST", f"{REINDEX}&requests_per_second=0.01", body)
    checks.expect_cancel("a cancel", api, throttled, "as canceled")
    api.send("POST", "/.tasks/_refresh")
    records = [hit["_source"] for hit in api.send("GET", "/.tasks/_search")["hits"]["hits"]]
    [record] = [each for each in records if "[slow]" in each["task"]["description"]]
    checks.confirm(record["response"].get("canceled"), "by user request")


def cancel_a_slice(api: Api, checks: Checks) -> None:
    for number in range(20):
        api.send("POST", "/papers/_doc?refresh=true", {"number": number})
    body = {"source": {"index": "papers", "size": 1}, "dest": {"index": "sliced"}}
    task = api.send("POST", f"{REINDEX}&slices=2&requests_per_second=0.01", body)["task"]
    time.sleep(2)
    slices = api.send("GET", f"/_tasks?parent_task_id={task}&group_by=none")["tasks"]
    api.send("POST", f"/_tasks/{slices[0]['node']}:{slices[0]['id']}/_cancel")
    api.send("POST", f"/_reindex/{task}/_rethrottle?requests_per_second=-1")
    watch = auto(api, "GET", f"/_tasks/{task}")
    checks.expect("a reindex with one slice canceled", Exit.CANCELED, watch, "slice_id")


def run(sandbox: Sandbox, checks: Checks) -> str:
    api = start_node(sandbox)
    for title in ("Emma", "Ivanhoe", "Middlemarch"):
        api.send("POST", "/books/_doc?refresh=true", {"title": title})
    api.send("PUT", "/strict", {"mappings": {"dynamic": "strict"}})
    location = str(sandbox.folder / "snapshots")
    api.send("PUT", "/_snapshot/backups", {"type": "fs", "settings": {"location": location}})

    checks.expect("a reindex", Exit.SUCCEEDED, auto(api, "POST", REINDEX, reindex("copy")), "took")
    refused = auto(api, "POST", REINDEX, reindex("strict"))
    checks.expect("one into a strict mapping", Exit.FAILED, refused, "strict_dynamic_mapping")
    task = api.send("POST", REINDEX, reindex("strict"))["task"]
    watch = auto(api, "GET", f"/_tasks/{task}")
    checks.expect("a GET of such a task", Exit.FAILED, watch, "strict_dynamic_mapping")
    cancel_a_reindex(api, checks)
    cancel_a_slice(api, checks)

    snapshot = auto(api, "PUT", "/_snapshot/backups/whole", {"indices": "books"})
    checks.expect("a snapshot", Exit.SUCCEEDED, snapshot, "SUCCESS")
    nowhere = {"settings": {"index.routing.allocation.require._name": "no-such-node"}}
    api.send("PUT", "/unassigned?wait_for_active_shards=0", nowhere)
    partial = auto(api, "PUT", "/_snapshot/backups/partial", {"partial": True})
    checks.expect("one that lacks a shard", Exit.FAILED, partial, "PARTIAL")
    return str(api.send("GET", "/")["version"]["number"])
