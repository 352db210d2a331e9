//! A job API that no provider knows, for trying `--poll` and `--until`.

use std::time::Instant;

use serde_json::{Value, json};

const DEFAULT_SECONDS: f64 = 5.0;

pub struct Job {
    began: Instant,
    seconds: f64,
    fails: bool,
}

impl Job {
    /// The body may hold `seconds` and `fail`.
    pub fn start(body: &Value) -> Self {
        Self {
            began: Instant::now(),
            seconds: body["seconds"].as_f64().unwrap_or(DEFAULT_SECONDS),
            fails: body["fail"] == true,
        }
    }

    pub fn status(&self) -> Value {
        let elapsed = self.began.elapsed().as_secs_f64();
        if elapsed < self.seconds {
            let progress = (100.0 * elapsed / self.seconds).floor();
            return json!({"status": "running", "progress": progress});
        }
        if self.fails {
            return json!({"status": "error", "error": "The job was asked to fail."});
        }
        json!({"status": "done", "answer": 42})
    }
}
