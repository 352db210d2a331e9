//! Which URL a command would reach, or why it is refused. These are dry runs, and send nothing.

use crate::stage::*;

const DRY: &str = "LRO_WATCH_TOKEN=t";

fn fill(pattern: &str, line: &str) -> Ran {
    let command = format!("{DRY} azure GET '{pattern}' --each - --dry-run");
    Stage::new().pipe(line.as_bytes(), &command)
}

#[test]
fn a_line_fills_its_place() {
    for (pattern, line, url) in [
        (
            "{}",
            "https://h/a/?api-version=1",
            "https://h/a/?api-version=1",
        ),
        ("{}/start", "https://me:pw@h/a", "https://h/a/start"),
        ("{}/start", "/a/b", "https://management.azure.com/a/b/start"),
        ("{}Reset", "https://h/a/", "https://h/a/Reset"),
        ("https://{}/a", "h.example:8443", "https://h.example:8443/a"),
        ("https://node{}.example/{}", "7", "https://node7.example/7"),
        ("https://10.0.0.{}/a", "7", "https://10.0.0.7/a"),
        ("https://h.example{}:stop", "/a", "https://h.example/a:stop"),
        ("https://h/{}/c", "/a/b", "https://h/a/b/c"),
        ("https://h/a/{}", "me@x.example", "https://h/a/me@x.example"),
        ("https://h/a/{}", "b/..c%2Fd", "https://h/a/b/..c%2Fd"),
        (
            "https://h/?api-version={}",
            "a&b#",
            "https://h/?api-version=a%26b%23",
        ),
    ] {
        let stdout = fill(pattern, line).exits(0).stdout;
        assert!(stdout.contains(&format!("GET {url}\n")), "{stdout}");
    }
}

#[test]
fn a_line_that_would_change_more_than_its_place_is_refused() {
    for (pattern, lines) in [
        (
            "https://h/a/{}/b",
            r"x?y x#y x\y . .. %2e%2E x/../y ..%2fy ..%5Cy ..;x /x x/ x//y /",
        ),
        ("https://h/{}", "/ //x"),
        ("{}/b", "/a?x https://h?x https://h/a/.. /a/ //a"),
        ("https://{}.example/a", r"x/ x? x# x@y x\ x%2f /x"),
        ("https://n{}.example/a", "/x"),
        ("https://h.example{}/a", ".evil.example @evil x :1 /x?y"),
    ] {
        for line in lines.split(' ') {
            let ran = fill(pattern, line);
            assert_eq!(ran.code, Some(2), "{line} in {pattern}: {}", ran.stdout);
            ran.says("line 1");
        }
    }
}

/// `requests` are `PROVIDER METHOD PATH`.
fn assert_exit_code(code: i32, requests: &[&str]) {
    let stage = Stage::new();
    for request in requests {
        let (command, path) = request.rsplit_once(' ').unwrap();
        let mut command = stage.command(&format!("{command} --dry-run"));
        let ran = Ran::from(command.arg(stage.url(path)).output().unwrap());
        assert_eq!(ran.code, Some(code), "{request}: {}", ran.stderr);
    }
}

#[test]
fn a_write_with_an_unfilled_or_empty_variable_is_refused() {
    assert_exit_code(
        2,
        &[
            "http PUT /a/$name",
            "http POST /a/$vm/start",
            "http POST /a/$vmName",
            "ontap POST /api/storage/volumes/$id",
            "azure POST /subscriptions/s/things/$name",
            "http POST /a/$REF",
            "http PUT /a/vm-$count",
            "http PUT /a/$1",
            "http PUT /a/${x:-y}",
            "http PUT /a/$(Build.Id)",
            "http PUT /a/{{.Values.x}}",
            "http PUT /a/{name1}",
            "http PUT /a/%NAME%",
            "http DELETE /a/b/%2e%2e",
            "auto DELETE /subscriptions/s/resourceGroups/",
            "azure DELETE /subscriptions/s/resourceGroups/%20",
            "azure DELETE //providers/Microsoft.Authorization/locks/a",
            "ontap DELETE /api/storage/volumes/",
            "auto DELETE /api/storage/volumes//snapshots/a",
            "auto PATCH /api/storage/volumes?name=a&svm.name=",
            "ontap DELETE /api/storage/volumes?name",
            "ontap DELETE /api/storage/volumes?name=$NAME",
        ],
    );
}

#[test]
fn what_only_looks_like_that_is_taken() {
    assert_exit_code(
        0,
        &[
            "azure PUT /consumergroups/$Default",
            "azure PUT /$web/index.html",
            "azure DELETE /$logs/a",
            "azure POST /v1.0/$batch",
            "http POST /Patient/$member-match",
            "http DELETE /Patient/$bulk-delete",
            "http PUT /a/%24NAME/caf%C3%A9%20x%20",
            "http PUT /a/{0b1f6471-1bf0-4dda-aec3-111122223333}",
            "http GET /a/$NAME/../b",
            "ontap DELETE /api/protocols/cifs/shares/u/c$",
            "ontap GET /api/storage/volumes/?name=",
            "azure DELETE //subscriptions/s/resourceGroups/a",
            "http DELETE /subscriptions/1/",
            "auto DELETE /api/things/1/?force",
        ],
    );
}
