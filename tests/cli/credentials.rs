use assert_cmd::assert::OutputAssertExt;
use httpmock::When;
use serde_json::json;

use crate::stage::*;

#[test]
fn credentials_go_only_to_trusted_origins() {
    let (stage, other) = (Stage::new(), Stage::new());
    stage.on("POST /a", [accepted(&other.url("/op"))]);
    other.when(
        "GET /op",
        |when| when.header_missing("authorization").header_missing("x-key"),
        [bare(401)],
    );
    other.when(
        "GET /op",
        |when| {
            when.header("authorization", "Bearer t0ken-1")
                .header("x-key", "k")
        },
        [status("Succeeded")],
    );
    let ran = stage
        .run("LRO_WATCH_TOKEN=t0ken-1 azure POST $S/a -H 'X-Key: k' -v")
        .exits(5)
        .hides("t0ken-1");
    let ran = ran
        .says(&format!("--trust-origin {}", other.server.base_url()))
        .says("-H 'X-Key: ...'");
    stage.run(ran.resume_command()).exits(2).says("still ...");
    let resume = ran.resume_command().replace("...", "k");
    stage
        .run(&format!(
            "LRO_WATCH_TOKEN=t0ken-1 {resume} --trust-origin {}",
            other.server.base_url()
        ))
        .exits(0);
}

#[test]
fn the_first_source_wins() {
    let stage = Stage::new();
    for (path, options, sent) in [
        ("/header", "-u a:b -H 'Authorization: Own x'", "Own x"),
        ("/user", "-u a:b --token-command no", "Basic YTpi"),
        ("/variable", "", "Bearer tok"),
    ] {
        let check = |when: When| when.header("authorization", sent);
        let get = stage.when(&format!("GET {path}"), check, [bare(204)]);
        stage
            .run(&format!("LRO_WATCH_TOKEN=tok azure GET $S{path} {options}"))
            .exits(0);
        get.assert();
    }
    stage
        .run(&format!(
            "http GET http://a:b@{}/user",
            stage.server.address()
        ))
        .exits(0);
}

#[test]
fn secrets_that_a_service_echoes_are_hidden() {
    let stage = Stage::new();
    let message = "Bad hunter22, v4lue-77, s1gn/ature and b0dy-pass at /op?other=query-value";
    stage.on("POST /a", [accepted("/op?sig=s1gn%2Fature")]);
    stage.on(
        "GET /op",
        [bare(400).body(json!({ "message": message }).to_string())],
    );
    let body = r#"{/* 5" */ "adminPassword": {"value": "b0dy-pass"}}"#;
    for progress in ["plain", "json"] {
        let line = format!(
            "azure POST $S/a -v -u me:hunter22 -H 'X-Key: v4lue-77' -d '{body}' \
             --progress {progress}"
        );
        stage
            .run(&line)
            .exits(5)
            .says("Bad ***, ***, *** and *** at /op?other=***")
            .hides("hunter22")
            .hides("s1gn")
            .says("-u me");
    }
}

#[test]
fn a_batch_tries_a_wrong_password_once() {
    let stage = Stage::new();
    let post = stage.on("POST /a", [bare(401)]);
    let ran = stage
        .pipe(
            "1\n".repeat(30).as_bytes(),
            "ontap POST $S/a?n={} --each - -u admin:wrong --resend",
        )
        .exits(4);
    assert_eq!(ran.outcomes(), ["rejected"; 30]);
    post.assert_calls(1);
}

#[test]
fn auth_none_sends_no_token_from_the_environment() {
    let stage = Stage::new();
    let check = |when: httpmock::When| when.header_missing("authorization");
    stage.when("PUT /a", check, [ok(json!({}))]);
    stage
        .command("azure PUT $S/a --auth none")
        .env("LRO_WATCH_TOKEN", "private-token")
        .assert()
        .success();
}

#[cfg(unix)]
mod token_command {
    use super::*;

    const COUNTING: &str =
        "n=0; [ -f count ] && read n < count; n=$((n + 1)); echo $n > count; echo token-$n";

    #[test]
    fn one_renewal_serves_a_whole_batch() {
        let stage = Stage::new();
        stage.script("token", COUNTING);
        stage.when(
            "POST /a",
            |when| when.header("authorization", "Bearer token-1"),
            [bare(401)],
        );
        let accepted = stage.when(
            "POST /a",
            |when| when.header("authorization", "Bearer token-2"),
            [bare(204)],
        );
        stage
            .pipe(
                "1\n".repeat(20).as_bytes(),
                "azure POST $S/a?n={} --each - --token-command token --resend",
            )
            .exits(0);
        accepted.assert_calls(20);
        assert_eq!(stage.read("count"), "2\n");
    }

    #[test]
    fn a_renewal_that_did_not_help_is_not_repeated_for_each_line() {
        let stage = Stage::new();
        stage.script("token", COUNTING);
        stage.on("POST /a", [bare(401)]);
        stage
            .pipe(
                "1\n".repeat(20).as_bytes(),
                "azure POST $S/a?n={} --each - --parallel 1 --token-command token --resend",
            )
            .exits(4);
        assert_eq!(stage.read("count"), "2\n");
    }

    #[test]
    fn a_command_that_fails_in_mid_watch_is_an_outage() {
        let stage = Stage::new();
        stage.script("token", &format!("{COUNTING}; [ $n != 2 ]"));
        stage.on("POST /a", [accepted("/op")]);
        stage.on("GET /op", [bare(401), status("Succeeded")]);
        stage.run("azure POST $S/a --token-command token").exits(0);
        assert_eq!(stage.read("count"), "3\n");
    }

    #[test]
    fn more_than_a_token_is_neither_sent_nor_shown() {
        let stage = Stage::new();
        stage
            .run("azure POST $S/a --token-command 'echo Token: s3cret'")
            .exits(4)
            .says("a token and nothing else")
            .hides("s3cret");
    }

    #[test]
    fn the_deadline_holds_inside_it_and_leaves_no_state_file() {
        let stage = Stage::new();
        stage
            .run("azure POST $S/a --token-command '/bin/sleep 8' --timeout 2 --state-file op")
            .exits(124)
            .says("not started");
        assert!(!stage.path("op").exists());
    }
}
