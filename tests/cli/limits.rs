//! Batches under the system's limits on open files and threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use crate::stage::*;
use crate::support::server::{Server, Then};

/// A host that keeps its connections open, and holds each request for a while. Counts the POSTs.
fn host(hold: Duration, posts: &Arc<AtomicUsize>) -> Server {
    let posts = posts.clone();
    Server::start(move |request, connection| {
        thread::sleep(hold);
        connection.read_body(&request)?;
        if request.method == "POST" {
            posts.fetch_add(1, SeqCst);
            connection
                .send("HTTP/1.1 202 \r\nAzure-AsyncOperation: /op\r\nContent-Length: 0\r\n\r\n")?;
        } else {
            let body = r#"{"status":"Succeeded"}"#;
            let length = body.len();
            connection.send(format!(
                "HTTP/1.1 200 \r\nContent-Length: {length}\r\n\r\n{body}"
            ))?;
        }
        Ok(Then::KeepOpen)
    })
}

/// Runs `line` after the shell command `limits`. Nothing is tried again, so any fault shows.
fn run_under(stage: &Stage, limits: &str, line: &str) -> Ran {
    stage.run_under(limits, &format!("{line} --retry-for 0 --interval 10ms"))
}

/// Runs a batch of `count` POSTs to one slow host, each with the options for its number.
fn all_succeed(stage: &Stage, limits: &str, count: usize, options: impl Fn(usize) -> String) {
    let posts = Arc::default();
    let host = host(Duration::from_millis(200), &posts);
    let lines: String = (0..count)
        .map(|n| format!("azure POST {}/{n} {}\n", host.origin, options(n)))
        .collect();
    stage.write("lines", lines);
    let ran = run_under(stage, limits, "batch lines --parallel 1000").exits(0);
    assert_eq!(ran.outcomes(), vec!["succeeded"; count]);
    assert_eq!(posts.load(SeqCst), count);
}

#[test]
fn a_batch_over_1500_hosts_stays_within_256_open_files() {
    rlimit::increase_nofile_limit(8192).unwrap();
    for (parallel, hold) in [("", 0), ("--parallel 1000", 250)] {
        let posts = Arc::default();
        let hosts: Vec<_> = (0..1500)
            .map(|_| host(Duration::from_millis(hold), &posts))
            .collect();
        let lines: String = hosts
            .iter()
            .map(|host| format!("azure POST {}/start\n", host.origin))
            .collect();
        let stage = Stage::new();
        stage.write("lines", lines);
        let line = format!("batch lines --state-file state {parallel}");
        let ran = run_under(&stage, "ulimit -n 256", &line).exits(0);
        assert_eq!(ran.outcomes(), vec!["succeeded"; 1500]);
        assert_eq!(posts.load(SeqCst), 1500);
    }
}

#[test]
fn the_files_of_bodies_have_room() {
    let stage = Stage::new();
    stage.write("part", "text");
    // The files stay open while the host is slow to ask for the body.
    let options = "-F f=@part ".repeat(15) + "-H 'Expect: 100-continue'";
    all_succeed(&stage, "ulimit -n 100", 15, |_| options.clone());
}

#[test]
fn token_commands_have_room() {
    let stage = Stage::new();
    all_succeed(&stage, "ulimit -n 100", 60, |n| {
        format!("--token-command '/bin/sleep 0.1; echo token-number-{n}'")
    });
}

#[test]
fn a_call_for_which_no_thread_can_start_waits_for_one() {
    // Stacks of 1 GiB, in 7.6 GiB of address space.
    let limits = "ulimit -v 8000000 && export RUST_MIN_STACK=1073741824";
    all_succeed(&Stage::new(), limits, 20, |_| String::new());
}

#[test]
fn six_hundred_requests_are_held_at_once_within_a_gibibyte() {
    const COUNT: usize = 600;
    rlimit::increase_nofile_limit(8192).unwrap();
    let arrived = AtomicUsize::new(0);
    let host = Server::start(move |_, connection| {
        arrived.fetch_add(1, SeqCst);
        for _ in 0..300 {
            if arrived.load(SeqCst) >= COUNT {
                return connection.respond(200, "", r#"{"status":"Succeeded"}"#);
            }
            thread::sleep(Duration::from_millis(100));
        }
        connection.respond(400, "", "")
    });
    let stage = Stage::new();
    let lines: String = (0..COUNT)
        .map(|n| format!("azure GET {}/{n}\n", host.origin))
        .collect();
    stage.write("lines", lines);
    run_under(&stage, "ulimit -d 1048576", "batch lines --parallel 1000").exits(0);
}
