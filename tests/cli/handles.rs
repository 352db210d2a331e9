use std::fs;
use std::path::Path;
use std::process::Stdio;

use serde_json::json;

use crate::stage::*;

const JOB: &str =
    "azure POST $S/a -d '{\"password\": \"b0dy-pass\"}' -H 'X-Key: v4lue-77' --state-file op";

#[test]
fn a_saved_handle_resumes_however_the_shell_saved_it_and_stays() {
    let stage = Stage::new();
    let post = stage.on("POST /a", [accepted("/op")]);
    stage.on("GET /op", [status("Ready")]);
    let handle = stage
        .run("azure POST $S/a --no-wait --success Ready -o none")
        .exits(0)
        .stdout;
    let utf16: Vec<u8> = format!("\u{feff}{}", handle.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    stage.write("handle", &utf16);
    stage
        .run("resume handle")
        .exits(0)
        .prints(r#"{"status":"Ready"}"#)
        .says(&stage.url("/a"));
    stage.pipe(handle.as_bytes(), "resume -").exits(0);
    assert_eq!(fs::read(stage.path("handle")).unwrap(), utf16);
    post.assert();
}

#[test]
fn a_state_file_is_private_holds_no_secret_and_goes_with_the_outcome() {
    let stage = Stage::new();
    let post = stage.on("POST /a", [accepted("/op")]);
    stage.on("GET /op", [bare(403), status("Failed")]);
    stage
        .run(JOB)
        .exits(5)
        .says("lro-watch resume op -H 'X-Key: ...'");
    assert!(!stage.read("op").contains("b0dy-pass") && !stage.read("op").contains("v4lue-77"));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let permissions = fs::metadata(stage.path("op")).unwrap().permissions();
        assert_eq!(permissions.mode() & 0o777, 0o600);
    }
    stage.run(JOB).exits(1);
    assert!(!stage.path("op").exists());
    post.assert();
}

#[test]
fn a_request_that_may_have_arrived_stays_unknown_until_the_user_decides() {
    let stage = Stage::new();
    let post = stage.on("POST /a", [bare(502), bare(204)]);
    stage.run(JOB).exits(5);
    stage
        .run(JOB)
        .exits(5)
        .says("--resend")
        .hides("lro-watch resume");
    stage.run("resume op").exits(5);
    post.assert_calls(1);
    stage.run(&format!("{JOB} --resend")).exits(0);
}

#[test]
fn a_file_that_is_not_this_requests_is_left_alone() {
    let stage = Stage::new();
    let post = stage.on("POST /a", [accepted("/op")]);
    stage.run(&format!("{JOB} --no-wait")).exits(0);
    let own = stage.read("op");
    for (content, line, reason) in [
        (own.as_str(), JOB.replace("b0dy", "other"), "another body"),
        (&own, JOB.replace("POST", "PATCH"), "another request"),
        (
            &own,
            format!("{} --each list", JOB.replace("/a", "/{}")),
            "a single operation",
        ),
        (
            &own.replace("\"version\":2", "\"version\":3"),
            JOB.into(),
            "newer",
        ),
        (&own[..100], JOB.into(), "damaged"),
        ("[1]", JOB.into(), "not a handle"),
    ] {
        stage.write("list", "a");
        stage.write("op", content);
        stage.run(&line).exits(2).says(reason);
        assert_eq!(stage.read("op"), content);
    }
    post.assert();
}

#[test]
fn of_many_runs_on_one_state_file_only_one_sends() {
    let stage = Stage::new();
    let post = stage.on("POST /a", [accepted("/op")]);
    stage.on("GET /op", [status("Running")]);
    let runs: Vec<_> = (0..8)
        .map(|_| {
            stage
                .command(&format!("{JOB} --timeout 2"))
                .stderr(Stdio::piped())
                .spawn()
                .unwrap()
        })
        .collect();
    for run in runs {
        let ran = Ran::from(run.wait_with_output().unwrap());
        // A run either watched until its deadline, or found the file in use.
        if ran.code != Some(124) {
            ran.exits(2).says("another lro-watch is using it");
        }
    }
    post.assert();
}

#[test]
fn resume_keeps_to_the_wait_that_the_first_reply_asked_for() {
    let stage = Stage::new();
    stage.on("POST /a", [accepted("/op").header("retry-after", "300")]);
    let poll = stage.on("GET /op", [status("Succeeded")]);
    stage.run(&format!("{JOB} --no-wait")).exits(0);
    stage.run("resume op --timeout 0.5").exits(124);
    poll.assert_calls(0);
    stage.run("resume op --interval 1").exits(0);
}

#[test]
fn a_handle_remembers_that_a_gke_operation_was_aborting() {
    let stage = Stage::new();
    let path = "/v1/projects/p/locations/l/operations/o1";
    let operation = |status| {
        let link = format!("https://container.googleapis.com{path}");
        ok(json!({"name": "o1", "operationType": "UPGRADE", "status": status, "selfLink": link}))
    };
    let replies = [operation("ABORTING"), operation("DONE")];
    stage.on(&format!("GET {path}"), replies);
    let started = stage.run(&format!("google GET $S{path} --no-wait"));
    stage.write("handle", started.exits(0).stdout);
    stage.run("resume handle").exits(5).says("aborted");
}

/// The files under tests/fixtures are frozen: every release must go on from each of them.
#[test]
fn what_format_version_1_stored_still_resumes() {
    let stage = Stage::new();
    let from = |place: &str| ok(json!({ "from": place }));
    stage.when(
        "GET /op",
        |when| when.query_param("sig", "k"),
        [status("Succeeded")],
    );
    stage.on("GET /result", [from("location")]);
    stage.on(
        "GET /subscriptions/s/things/b",
        [ok(
            json!({"provisioningState": "Ready", "from": "resource"}),
        )],
    );
    let long_poll = |when: httpmock::When| {
        when.query_param("poll_timeout", "30")
            .query_param("last_modified", ">=2027-01-02T08:00:00Z")
    };
    stage.when(
        "GET /api/v3/jobs/j1",
        long_poll,
        [ok(
            json!({"record": {"state": "success", "from": "deploy"}}),
        )],
    );
    stage.on("GET /api/cluster/jobs/a", [ok(json!({"state": "success"}))]);
    stage.on(
        "GET /api/cluster/jobs/b",
        [ok(json!({"state": "success", "from": "second job"}))],
    );
    stage.on(
        "GET /v1/operations/1",
        [ok(json!({"done": true, "response": {"from": "google"}}))],
    );
    stage.on("GET /redfish/v1/TaskService/TaskMonitors/1", [bare(204)]);
    stage.on(
        "GET /redfish/v1/TaskService/Tasks/1",
        [ok(json!({"TaskState": "Completed", "from": "task"}))],
    );
    stage.on(
        "POST /tasks/7",
        [ok(json!({"phase": "over", "url": "/result"}))],
    );
    let install = |name: &str| {
        let frozen = fs::read_to_string(
            Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("tests/fixtures/v1")
                .join(name),
        )
        .unwrap();
        stage.write(
            name,
            frozen.replace("http://127.0.0.1:8910", &stage.server.base_url()),
        );
    };
    for (name, place) in [
        ("azure-monitor", "location"),
        ("azure-location", "location"),
        ("azure-resource", "resource"),
        ("ontap-deploy", "deploy"),
        ("ontap-jobs", "second job"),
        ("google", "google"),
        ("redfish", "task"),
        ("http", "location"),
        ("rule", "location"),
        ("finished", "first reply, café"),
    ] {
        install(&format!("{name}.json"));
        stage
            .run(&format!(
                "resume {name}.json --interval 1 --query 'from || [1].from' -o tsv"
            ))
            .exits(0)
            .prints(&format!("{place}\n"));
    }
    install("binary.json");
    assert_eq!(stage.run("resume binary.json").exits(0).bytes, b"PK\xff");

    install("batch.jsonl");
    assert_eq!(
        stage.run("resume batch.jsonl").exits(4).outcomes(),
        ["succeeded", "failed", "succeeded", "rejected"]
    );
    install("batch.jsonl");
    let resent = [
        stage.on("POST /fails", [status("Succeeded")]),
        stage.on("POST /binary", [status("Succeeded")]),
    ];
    stage.write(
        "lines",
        format!(
            "http POST {0}/finished -d {{}}\nhttp POST {0}/fails\n\
             http POST {0}/jobs\nhttp POST {0}/binary\n",
            stage.server.base_url()
        ),
    );
    assert_eq!(
        stage
            .run("batch lines --state-file batch.jsonl")
            .exits(0)
            .records()[0]["result"]["from"],
        "first reply, café"
    );
    for mock in resent {
        mock.assert();
    }
}

#[test]
fn a_run_killed_while_it_prints_has_saved_its_result() {
    let stage = Stage::new();
    let post = stage.on("POST /a", [ok(json!("x".repeat(1 << 20)))]);
    let mut child = stage
        .command(&format!("{JOB} -q"))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(stage.run(JOB).exits(0).stdout.len(), (1 << 20) + 2);
    post.assert();
}
