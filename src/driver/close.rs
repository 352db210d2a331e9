//! The one way out of a run, however it ended: save the handle, then say the closing words.

use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use anyhow::Result;

use super::Driver;
use super::grace::{CHECK_INTERVAL, Grace};
use super::log_out::log_out;
use crate::handle::Store;
use crate::model::outcome::Outcome;
use crate::plan::Plan;
use crate::progress::Reporter;

/// Carries out the plan. An error means that nothing was sent.
pub fn run(
    plan: &Plan,
    mut store: Store,
    reporter: &mut Reporter,
    epoch: Instant,
) -> Result<Outcome> {
    let mut driver = Driver::new(plan, &mut store, reporter, epoch)?;
    if panic::catch_unwind(AssertUnwindSafe(|| driver.run())).is_err() {
        // The watches are only saved, and their outcomes stay unknown.
        driver.note_running_operations();
    }
    let Driver {
        outcomes,
        rollout,
        signals,
        deadline,
        could_cancel,
        ..
    } = driver;

    let mut outcome = rollout.outcome(&outcomes);
    if let Some(gap) = store.gap() {
        reporter.warn(gap);
        outcome = Outcome::worst([outcome, Outcome::Unknown]);
    }
    let kept = store.close(plan, &outcomes);
    if let Some(message) = signals.panic_message() {
        reporter.warn(&format!("a bug in lro-watch stopped the run: {message}"));
    }
    let must_end = || {
        let is_overdue = deadline.is_some_and(|deadline| epoch.elapsed() >= deadline);
        is_overdue || signals.received().is_some()
    };
    match log_out(plan, must_end) {
        0 => {}
        1 => reporter.warn("could not log out; the Redfish session stays until it times out"),
        count => reporter.warn(&format!(
            "could not log out of {count} Redfish sessions; they stay until they time out"
        )),
    }
    reporter.run_ended(plan, outcome, &kept, could_cancel, epoch.elapsed());

    // A pager may take its time over the closing words, unless the run has to end.
    let stderr = reporter.stderr();
    let mut grace = Grace::default();
    while !stderr.wait_until_written(CHECK_INTERVAL) {
        if must_end() && grace.is_over(stderr.backlog()) {
            break;
        }
    }
    Ok(outcome)
}

impl Driver<'_> {
    pub(super) fn note_running_operations(&mut self) {
        let now = self.now();
        for (index, active) in self.active.iter().enumerate() {
            if let Some(active) = active {
                self.store.note_end(index, &active.watch, now);
            }
        }
    }
}
