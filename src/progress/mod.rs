//! Tells the user, on standard error, how the run is going and how it ended. It decides nothing.
//!
//! The driver calls [`Reporter`], which keeps the state of the `run` and turns each call into an
//! `event`. The renderer of the chosen style picks the events that it shows, and formats them.

mod event;
mod render;
mod resources;
mod row;
mod run;
mod screen;
mod stderr;
pub mod time;

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::time::Duration;

use self::event::{Event, RunEnded, Update};
pub use self::render::Progress;
pub use self::row::Label;
use self::row::Row;
use self::run::Run;
use self::screen::Screen;
pub use self::stderr::Stderr;
use crate::handle::Kept;
use crate::http::{LARGE_BODY, Transfer};
use crate::model::call::{Answer, Call, Purpose};
use crate::model::outcome::Outcome;
use crate::output::Summary;
use crate::plan::{Operation, Plan};
use crate::watch;

/// The longest silence in a log. CI services stop a step that prints nothing.
const HEARTBEAT: Duration = Duration::from_secs(60);
/// The longest silence during a single operation's upload or download.
const TRANSFER_HEARTBEAT: Duration = Duration::from_secs(5);

/// An `index` is an operation's place in the plan. `now` counts from the start of the run.
pub struct Reporter {
    screen: Screen,
    style: Progress,
    verbose: bool,
    run: Run,
    last_warning: Option<String>,
}

impl Reporter {
    pub fn new(style: Progress, verbose: bool) -> Self {
        Self {
            screen: Screen::new(render::renderer(style, verbose)),
            style,
            verbose,
            run: Run::Single(Box::default()),
            last_warning: None,
        }
    }

    /// From here on, no call waits for the reader of standard error.
    pub fn run_started(&mut self, plan: &Plan) -> io::Result<()> {
        self.run = Run::of(plan);
        self.screen.stderr.start_thread()
    }

    pub fn style(&self) -> Progress {
        self.style
    }

    pub fn stderr(&self) -> Stderr {
        self.screen.stderr.clone()
    }

    /// Whether it has any use for the resources of an operation that is still running.
    pub fn shows_resources(&self) -> bool {
        self.style != Progress::None && matches!(self.run, Run::Single(_))
    }

    pub fn operation_started(
        &mut self,
        index: usize,
        operation: &Operation,
        resumed: bool,
        now: Duration,
    ) {
        let request = &operation.request;
        let origin = request.url.origin();
        let mut row = Row::new(resumed, now);
        match &mut self.run {
            Run::Single(single) => {
                single.row = Some(row);
                if resumed {
                    let notice = format!("resuming {} {}", request.method, request.url);
                    self.screen.update(Update::Notice(&notice), None, now);
                }
            }
            Run::Batch(batch) => {
                row.label = Some(Label::of(operation, batch.has_several_hosts));
                batch.rows.insert(index, row);
                if resumed && batch.resumed_origins.insert(origin.to_owned()) {
                    let notice = format!("resuming operations at {origin}");
                    self.screen.update(Update::BatchNotice(&notice), None, now);
                }
            }
        }
        if self.verbose {
            let credential = operation.credential.describe();
            let decision = format!("credential for {origin}: {credential}");
            self.watch_event(index, watch::Event::Decision(decision), now);
        }
    }

    pub fn watch_event(&mut self, index: usize, event: watch::Event, now: Duration) {
        let Some(row) = self.run.row(index) else {
            return;
        };
        match event {
            watch::Event::Status(status) => {
                if row.set_status(status) {
                    let update = Update::Status(row);
                    self.screen.update(update, row.label.as_ref(), now);
                }
            }
            watch::Event::Resource(resource) => {
                row.resources.get_or_insert_default().update(&resource, now);
                self.screen.update(Update::Resource(&resource), None, now);
            }
            watch::Event::ForgetResources => row.resources = None,
            watch::Event::Retrying { problem, wait } => {
                if row.retry_reason.as_ref() != Some(&problem) {
                    let reason = row.retry_reason.insert(problem);
                    let update = Update::Retry { reason, wait };
                    self.screen.update(update, row.label.as_ref(), now);
                }
            }
            watch::Event::Notice(notice) => {
                let update = Update::Notice(&notice);
                self.screen.update(update, row.label.as_ref(), now);
            }
            watch::Event::Warning(warning) => self.warn_unless_repeated(warning),
            watch::Event::Decision(decision) => {
                if self.verbose {
                    let update = Update::Decision(&decision);
                    self.screen.update(update, row.label.as_ref(), now);
                }
            }
        }
    }

    pub fn call_scheduled(&mut self, index: usize, due: Duration, now: Duration) {
        if let Some(row) = self.run.row(index) {
            row.next_call_at = Some(due);
        }
        if self.verbose && due > now {
            let decision = format!("next request in {}", time::duration(due - now));
            self.watch_event(index, watch::Event::Decision(decision), now);
        }
    }

    pub fn looking_for_causes(&mut self, index: usize) {
        if let Some(row) = self.run.row(index) {
            row.set_last_step("Looking for the cause");
        }
    }

    pub fn call_started(
        &mut self,
        index: usize,
        operation: &Operation,
        call: &Call,
        transfer: &Arc<Transfer>,
    ) {
        let Some(row) = self.run.row(index) else {
            return;
        };
        row.next_call_at = None;
        row.transfer = Some(transfer.clone());
        row.upload_size = match &operation.settings.sender.body {
            Some(body) if call.is_submit() && body.len() >= LARGE_BODY => Some(body.len()),
            _ => None,
        };
    }

    pub fn call_answered(
        &mut self,
        index: usize,
        call: &Call,
        answer: &Answer,
        took: Duration,
        now: Duration,
    ) {
        let Some(row) = self.run.row(index) else {
            return;
        };
        if call.purpose != Purpose::Inspect {
            row.transfer = None;
        }
        if self.verbose {
            let update = Update::Request { call, answer, took };
            self.screen.update(update, row.label.as_ref(), now);
        }
    }

    /// Warnings are shown even under `-q`.
    pub fn warn(&mut self, warning: &str) {
        self.screen.show(Event::Warning(warning));
    }

    pub fn warn_unless_repeated(&mut self, warning: String) {
        if self.last_warning.as_ref() != Some(&warning) {
            self.warn(&warning);
            self.last_warning = Some(warning);
        }
    }

    /// Brings the screen up to date, and returns when to call this again at the latest.
    pub fn tick(&mut self, now: Duration) -> Duration {
        let next_heartbeat = self.heartbeat(now);
        self.screen.flush();
        let next_frame = self.screen.animate(&self.run, now);
        next_frame.unwrap_or(next_heartbeat)
    }

    /// Measures transfers, and breaks a long silence. Returns when the next heartbeat is due.
    fn heartbeat(&mut self, now: Duration) -> Duration {
        let mut interval = HEARTBEAT;
        let mut look_again_at = Duration::MAX;
        let update = match &mut self.run {
            Run::Single(single) => {
                let Some(row) = &mut single.row else {
                    return now + interval;
                };
                if row.measure_transfer() {
                    interval = TRANSFER_HEARTBEAT;
                }
                // Nothing wakes the loop when a reply turns out to be a long download.
                if row.transfer.is_some() {
                    look_again_at = now + TRANSFER_HEARTBEAT;
                }
                Update::Heartbeat(row)
            }
            Run::Batch(batch) => {
                batch.measure_transfers();
                Update::BatchHeartbeat(batch)
            }
        };
        if now >= self.screen.last_update + interval {
            self.screen.update(update, None, now);
        }
        look_again_at.min(self.screen.last_update + interval)
    }

    pub fn held_back(&mut self, line: usize) {
        if let Run::Batch(batch) = &mut self.run {
            batch.held_back.insert(line);
        }
    }

    pub fn output_queued(&mut self, index: usize) {
        if let Some(row) = self.run.row(index) {
            row.set_last_step("Printing");
        }
    }

    /// Call this before an operation's output is printed.
    pub fn before_output(&mut self, summary: &Summary) {
        let Run::Single(single) = &mut self.run else {
            return;
        };
        // The reader of a pipe may print to the same terminal, and would run into a later line.
        if summary.outcome == Outcome::Succeeded && !io::stdout().is_terminal() {
            self.screen.show(Event::SuccessBeforeResult(summary));
            single.success_announced = true;
        }
        self.screen.finish();
    }

    pub fn operation_ended(&mut self, index: usize, summary: Summary, now: Duration) {
        match &mut self.run {
            Run::Single(single) => {
                single.row = None;
                // The result could not be written, so the announcement needs a correction.
                if summary.outcome != Outcome::Succeeded {
                    single.success_announced = false;
                }
                single.summary = Some(summary);
            }
            Run::Batch(batch) => {
                let Some(label) = batch.rows.remove(&index).and_then(|row| row.label) else {
                    return;
                };
                self.screen.show(Event::OperationEnded {
                    label: &label,
                    summary: &summary,
                    now,
                });
                batch.add_ending(label, summary);
            }
        }
    }

    /// A terminal does not show the notices of a batch's lines, so the wait needs explaining.
    pub fn canceling_batch(&mut self, now: Duration) {
        let notice = "canceling the operations under way; this takes five seconds at most";
        self.screen.update(Update::BatchNotice(notice), None, now);
    }

    pub fn interrupted(&mut self) {
        self.screen.finish();
    }

    pub fn run_ended(
        &mut self,
        plan: &Plan,
        outcome: Outcome,
        kept: &Kept,
        could_cancel: bool,
        now: Duration,
    ) {
        for warning in &kept.warnings {
            self.warn(warning);
        }
        let files = kept.as_arguments();
        let command = |name| {
            Some(format!(
                "lro-watch {name} {files}{}",
                plan.resume_options.as_ref()?
            ))
        };
        let mut resume_command = None;
        let mut cancel_command = None;
        if kept.can_resume {
            resume_command = command("resume");
            if could_cancel {
                cancel_command = command("cancel");
            }
        }
        self.screen.show(Event::RunEnded(RunEnded {
            run: &self.run,
            outcome,
            took: now,
            rerun_with: kept.can_rerun.then_some(&files),
            resume_command: resume_command.as_deref(),
            cancel_command: cancel_command.as_deref(),
        }));
        self.screen.finish();
    }

    /// For a command that runs no operation, and so has no thread that writes.
    pub fn warn_without_a_run(&mut self, warnings: &[String]) {
        for warning in warnings {
            self.warn(warning);
        }
        self.screen.finish();
        self.screen.stderr.write_now();
    }

    /// Reports an error that kept the run from starting, or from closing. This may block.
    pub fn error(&mut self, outcome: Outcome, message: &str) {
        self.screen.show(Event::Error { outcome, message });
        self.screen.finish();
        self.screen.stderr.write_now();
    }
}
