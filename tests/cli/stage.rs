//! An empty home folder, a mock service, and the binary to run against it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{fs, thread};

use httpmock::{HttpMockRequest, HttpMockResponse, Mock, MockServer, When};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::program;

pub struct Stage {
    pub server: MockServer,
    home: TempDir,
}

#[derive(Clone)]
pub struct Reply {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
}

pub fn ok(body: Value) -> Reply {
    bare(200).body(body.to_string())
}

pub fn bare(status: u16) -> Reply {
    Reply {
        status,
        headers: Vec::new(),
        body: Vec::new(),
    }
}

pub fn status(word: &str) -> Reply {
    ok(json!({ "status": word }))
}

pub fn accepted(monitor: &str) -> Reply {
    bare(202).header("azure-asyncoperation", monitor)
}

impl Reply {
    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.body = body.into();
        self
    }

    fn to_response(&self) -> HttpMockResponse {
        let mut response = HttpMockResponse::builder().status(self.status);
        for (name, value) in &self.headers {
            response = response.header(*name, value);
        }
        response.body(self.body.clone()).build()
    }
}

impl Stage {
    pub fn new() -> Self {
        Self {
            server: MockServer::start(),
            home: TempDir::new().unwrap(),
        }
    }

    pub fn url(&self, path: &str) -> String {
        self.server.url(path)
    }

    /// `route` is such as `GET /op`. The last reply repeats.
    pub fn on(&self, route: &str, replies: impl IntoIterator<Item = Reply>) -> Mock<'_> {
        self.when(route, |when| when, replies)
    }

    /// Like `on`, for the requests that pass `check`.
    pub fn when(
        &self,
        route: &str,
        check: impl FnOnce(When) -> When,
        replies: impl IntoIterator<Item = Reply>,
    ) -> Mock<'_> {
        let (method, path) = route.split_once(' ').unwrap();
        let replies: Vec<_> = replies.into_iter().collect();
        let calls = AtomicUsize::new(0);
        self.server.mock(|when, then| {
            check(when.method(method).path(path));
            then.respond_with(move |_: &HttpMockRequest| {
                let earlier = calls.fetch_add(1, Ordering::SeqCst);
                replies[earlier.min(replies.len() - 1)].to_response()
            });
        })
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A program on the PATH.
    #[cfg(unix)]
    pub fn script(&self, name: &str, code: &str) {
        program::write_script(&self.path(name), &format!("#!/bin/sh\n{code}\n"));
    }

    /// `line` is in shell quoting, with `$S` for the service's origin. Leading `NAME=value` words
    /// are variables.
    pub fn command(&self, line: &str) -> Command {
        let words = shlex::split(&line.replace("$S", &self.server.base_url())).unwrap();
        let variables: Vec<_> = words
            .iter()
            .map_while(|word| word.split_once('='))
            .collect();
        let mut command = program::command(self.home());
        command
            .env("LRO_WATCH_RETRY_FOR", "2s")
            .env("LRO_WATCH_TIMEOUT", "60s")
            .args(&words[variables.len()..])
            .envs(variables);
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.pipe(b"", line)
    }

    /// Runs `line` after the shell command `limits`.
    #[cfg(unix)]
    pub fn run_under(&self, limits: &str, line: &str) -> Ran {
        let inner = self.command(line);
        let variables = inner
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?)));
        Command::new("/bin/sh")
            .args(["-c", &format!(r#"{limits} && exec "$0" "$@""#)])
            .arg(inner.get_program())
            .args(inner.get_args())
            .env_clear()
            .envs(variables)
            .current_dir(self.home())
            .output()
            .unwrap()
            .into()
    }

    /// Runs `line` with a limit on the size of files, which fails writes as a full disk does.
    #[cfg(unix)]
    pub fn run_with_room_for(&self, bytes: usize, line: &str) -> Ran {
        // Some shells count in blocks of 1024 bytes without POSIXLY_CORRECT.
        let line = format!(
            "POSIXLY_CORRECT=1 TMPDIR='{}' {line}",
            self.home().display()
        );
        self.run_under(&format!("ulimit -f {}", bytes.div_ceil(512)), &line)
    }

    pub fn pipe(&self, stdin: &[u8], line: &str) -> Ran {
        assert_cmd::Command::from_std(self.command(line))
            .write_stdin(stdin)
            .output()
            .unwrap()
            .into()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
            bytes: output.stdout,
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stderr, self.stdout);
        self
    }

    #[track_caller]
    pub fn prints(self, stdout: &str) -> Self {
        assert_eq!(self.stdout, stdout, "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stderr.contains(text),
            "{text:?} is not in: {}",
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn hides(self, text: &str) -> Self {
        assert!(
            !self.stderr.contains(text) && !self.stdout.contains(text),
            "{text:?} is in: {}{}",
            self.stderr,
            self.stdout
        );
        self
    }

    /// A batch's records, by line.
    pub fn records(&self) -> Vec<Value> {
        let mut records: Vec<Value> = self
            .stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        records.sort_by_key(|record| record["line"].as_u64());
        records
    }

    pub fn outcomes(&self) -> Vec<String> {
        self.records()
            .iter()
            .map(|record| record["outcome"].as_str().unwrap().to_owned())
            .collect()
    }

    /// The command that the message says goes on, without the program's name.
    pub fn resume_command(&self) -> &str {
        self.stderr
            .lines()
            .find_map(|line| line.trim().strip_prefix("lro-watch "))
            .expect(&self.stderr)
    }
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(
            began.elapsed() < Duration::from_secs(60),
            "it never came to that"
        );
        thread::sleep(Duration::from_millis(5));
    }
}
