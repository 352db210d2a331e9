//! Everything that a renderer can be asked to show. Its text is not yet sanitised.

use std::time::Duration;

use super::row::{Label, Row};
use super::run::{Batch, Run};
use crate::model::call::{Answer, Call};
use crate::model::outcome::Outcome;
use crate::model::resource::Resource;
use crate::output::Summary;

pub enum Event<'a> {
    Update {
        update: Update<'a>,
        /// The operation of a batch that this is about.
        label: Option<&'a Label>,
        now: Duration,
    },
    Warning(&'a str),
    /// An operation of a batch has ended.
    OperationEnded {
        label: &'a Label,
        summary: &'a Summary,
        now: Duration,
    },
    /// A single operation has succeeded, and its result is about to go to a pipe or a file.
    SuccessBeforeResult(&'a Summary),
    RunEnded(RunEnded<'a>),
    /// The run never began, or a bug ended it.
    Error {
        outcome: Outcome,
        message: &'a str,
    },
}

/// News of a run that goes on.
pub enum Update<'a> {
    Status(&'a Row),
    /// A resource or a module has started or ended.
    Resource(&'a Resource),
    /// A single operation's status again, after a long silence.
    Heartbeat(&'a Row),
    /// A batch's tally, after a long silence.
    BatchHeartbeat(&'a Batch),
    Retry {
        reason: &'a str,
        wait: Duration,
    },
    Notice(&'a str),
    /// A notice about a batch as a whole.
    BatchNotice(&'a str),
    /// Why the watch does what it does. Only under `--verbose`.
    Decision(&'a str),
    /// A call and its answer. Only under `--verbose`.
    Request {
        call: &'a Call,
        answer: &'a Answer,
        took: Duration,
    },
}

pub struct RunEnded<'a> {
    pub run: &'a Run,
    pub outcome: Outcome,
    pub took: Duration,
    /// The state file with which the same command would finish the batch, quoted for the shell.
    pub rerun_with: Option<&'a str>,
    pub resume_command: Option<&'a str>,
    pub cancel_command: Option<&'a str>,
}

/// The reply's status line, or why there was no reply.
pub fn describe_answer(answer: &Answer) -> String {
    match answer {
        Ok(reply) => reply.status_line(),
        Err(failure) => failure.reason.clone(),
    }
}
