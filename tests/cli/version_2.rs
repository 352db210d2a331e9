//! What release 0.2.0 stored. The files are frozen: every later release must go on from them.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::stage::*;

const DEPLOYMENT: &str =
    "/subscriptions/s/resourceGroups/g/providers/Microsoft.Resources/deployments/d";

fn install(stage: &Stage, folder: &str, name: &str) {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let frozen = fs::read_to_string(fixtures.join(folder).join(name)).unwrap();
    let base = stage.server.base_url();
    stage.write(name, frozen.replace("http://127.0.0.1:8910", &base));
}

fn from(place: &str) -> Reply {
    ok(json!({ "from": place }))
}

fn serve_an_export(stage: &Stage) {
    let is_the_recipes_poll = |when: httpmock::When| {
        when.query_param("tenant", "t")
            .header("x-export", "e7")
            .json_body(json!({"id": "e7"}))
    };
    let done = ok(json!({"status": "DONE", "run": "r1"}));
    stage.when("POST /exports/e7", is_the_recipes_poll, [done]);
    stage.on("GET /uploads/r1", [bare(404), ok(json!({"file": "f"}))]);
    stage.on("GET /files/f", [from("recipe")]);
}

#[test]
fn handles_and_state_files_still_resume() {
    let stage = Stage::new();
    serve_an_export(&stage);
    stage.on("GET /op", [status("Succeeded")]);
    stage.on(&format!("GET {DEPLOYMENT}"), [from("deployment")]);
    stage.on("GET /result", [from("location")]);
    let ready = ok(json!({"ready": true, "from": "condition"}));
    stage.on("GET /servers/1", [from("too early"), ready]);
    stage.on("GET /spaces/n", [bare(404)]);
    stage.on("GET /api/cluster/jobs/a", [ok(json!({"state": "success"}))]);
    let second_job = ok(json!({"state": "success", "from": "second job"}));
    stage.on("GET /api/cluster/jobs/b", [second_job]);
    let operation = ok(json!({"done": true, "response": {"from": "google"}}));
    stage.on("GET /v1/operations/1", [operation]);
    let task = ok(json!({"TaskState": "Completed", "from": "task"}));
    stage.on("GET /redfish/v1/TaskService/Tasks/1", [task]);

    for (name, place) in [
        ("deployment.json", "deployment"),
        ("recipe.json", "recipe"),
        ("condition.json", "condition"),
        ("deletion.json", "deletion"),
        ("ontap.json", "second job"),
        ("google.json", "google"),
        ("redfish.json", "task"),
        ("rule.json", "location"),
        ("finished.json", "first reply, café"),
        ("one.jsonl", "location"),
    ] {
        install(&stage, "v2", name);
        stage
            .run(&format!(
                "resume {name} -q --query 'from || [1].from' -o tsv"
            ))
            .exits(0)
            .prints(&format!("{place}\n"));
    }
    for name in ["batch.jsonl", "records.jsonl"] {
        install(&stage, "v2", name);
        let ran = stage.run(&format!("resume {name}")).exits(1);
        assert_eq!(ran.outcomes(), ["succeeded", "failed", "succeeded"]);
    }
}

#[test]
fn a_recipe_with_every_key_still_runs() {
    let stage = Stage::new();
    serve_an_export(&stage);
    let first = json!({"exportId": "e7", "accepted": true, "status": "RUNNING", "run": "r1"});
    stage.on("POST /exports", [ok(first)]);
    install(&stage, "recipes-1", "exports.toml");
    stage
        .run(r#"http POST $S/exports?tenant=t -d '{"format":"csv"}' --recipe exports.toml"#)
        .exits(0)
        .prints(r#"{"from":"recipe"}"#);
}
