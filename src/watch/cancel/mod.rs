//! Canceling the operation, for `lro-watch cancel` and `--cancel-on`.
//!
//! ```text
//!   Wanted ──a poll shows it running──▶ Asking ──▶ Asked ──▶ polls, to the end
//!     ▲                                  │  └────▶ GivenUp ──▶ one more poll
//!     └─────────────an outage────────────┘
//! ```
//!
//! Work that goes on to another stage of a recipe is `Wanted` again, since that has its own cancel.
//! The phase stays as it is throughout, so a handle can go on from any point.

mod ask;
mod end;

use std::time::Duration;

use super::{Event, Exchange, Phase, Watch};
use crate::model::call::{Method, Purpose};
use crate::model::link::Link;
use crate::model::outcome::Outcome;
use crate::model::problem::Problem;
use crate::model::reply::Reply;
use crate::provider::cancel::{self, Canceler};
use crate::provider::{Mark, Poll, Status, Step};

/// A CI runner sends its second signal after 7.5 s. The run must be over within five.
const TIME_AFTER_STOP: Duration = Duration::from_millis(4500);
/// What a poll has shown may be acted on for this long.
const FRESH: Duration = Duration::from_secs(3);
const LONGEST_PAUSE_BEFORE_CANCEL: Duration = Duration::from_secs(1);

/// When a watch cancels its operation.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum CancelOn {
    Interrupt,
    Timeout,
    /// At once, for `lro-watch cancel`.
    #[value(skip)]
    Start,
}

#[derive(Default)]
pub struct Canceling {
    stage: Stage,
    /// The outcome of the run that `--cancel-on` is ending, and by when it must be over.
    stop: Option<(Outcome, Duration)>,
    failed_tries: u32,
    /// What [`cancel::of_recipe_stage`] gave after the last poll.
    recipe_stage: Option<Vec<Poll>>,
    waits_for_parts_since: Option<Duration>,
}

#[derive(Default)]
enum Stage {
    #[default]
    Wanted,
    /// With the time of the last reply.
    Asking(Canceler, Duration),
    Asked,
    /// The ending, unless the next poll shows that the operation is stopping or over.
    GivenUp(Outcome, Problem),
}

impl Watch {
    pub fn is_canceling(&self) -> bool {
        self.canceling.is_some()
    }

    /// Whether `lro-watch cancel` is worth suggesting.
    pub fn could_be_canceled(&self) -> bool {
        if matches!(self.stage(), Some(Stage::Asked | Stage::GivenUp(..))) {
            return false;
        }
        let tracker = self.phase.tracker();
        tracker.is_some_and(|tracker| cancel::is_offered(tracker, self.context()))
    }

    /// Whether a run that stops with this outcome must first cancel the operation.
    pub fn cancels_on(&self, outcome: Outcome) -> bool {
        let occasion = match outcome {
            Outcome::Timeout => CancelOn::Timeout,
            _ if outcome.is_interrupt() => CancelOn::Interrupt,
            _ => return false,
        };
        let may_be_running = matches!(self.phase, Phase::Tracking(_) | Phase::Submitting { .. })
            && self.phase.has_started();
        may_be_running && !self.is_canceling() && self.options.cancel_on.contains(&occasion)
    }

    /// Cancels, and then ends with `outcome` whatever comes of it. A poll under way is given up.
    /// The request itself is still awaited, since only its reply says what to cancel. Returns
    /// when the watch is over at the latest.
    pub fn cancel_and_end(&mut self, outcome: Outcome, now: Duration) -> Duration {
        let until = now + TIME_AFTER_STOP;
        self.canceling = Some(Box::new(Canceling {
            stop: Some((outcome, until)),
            ..Canceling::default()
        }));
        if !self.awaits_first_reply() {
            self.awaited = None;
            self.redirects = Default::default();
            self.plan_look_up();
        }
        self.side = None;
        self.shows_parts = false;
        self.due = now;
        self.events
            .push(Event::Notice("canceling the operation".into()));
        until
    }

    /// When a watch that [`Self::cancel_and_end`] has been called on is over at the latest.
    pub fn cancels_until(&self) -> Option<Duration> {
        let (_, until) = self.canceling.as_ref()?.stop?;
        Some(until)
    }

    fn stage(&self) -> Option<&Stage> {
        Some(&self.canceling.as_ref()?.stage)
    }

    fn set_stage(&mut self, stage: Stage) {
        if let Some(canceling) = &mut self.canceling {
            canceling.stage = stage;
        }
    }

    /// Whether the next poll decides on a cancel, and so must not be held or put off.
    pub(super) fn wants_to_cancel(&self) -> bool {
        matches!(self.stage(), Some(Stage::Wanted))
    }

    /// Whether the next call is a cancel, which must follow its poll closely.
    pub fn is_about_to_cancel(&self) -> bool {
        let call = self.next_cancel_call();
        call.is_some_and(|call| !call.method.is_read())
    }

    /// Keeps `--interval` or a `Retry-After` from putting off the poll that decides on a cancel.
    pub(super) fn hurry_to_cancel(&mut self, exchange: &Exchange) {
        if !self.wants_to_cancel() {
            return;
        }
        self.due = match exchange.call.purpose {
            Purpose::Poll { .. } => self.due.min(exchange.now + LONGEST_PAUSE_BEFORE_CANCEL),
            _ => exchange.now,
        };
    }

    pub(super) fn next_cancel_call(&self) -> Option<Poll> {
        match self.stage()? {
            Stage::Asking(canceler, _) => Some(canceler.next_call()),
            _ => None,
        }
    }

    /// A write that has been kept waiting starts again from a read. A DELETE of a task that has
    /// ended meanwhile would destroy its record.
    pub(super) fn drop_stale_cancel(&mut self, now: Duration) {
        if let Some(canceling) = &mut self.canceling
            && let Stage::Asking(canceler, seen_at) = &mut canceling.stage
            && now > *seen_at + FRESH
            && !canceler.check_again()
        {
            canceling.stage = Stage::Wanted;
        }
    }

    /// Acts on a poll of `asked`. Gives the step back unless the cancel has taken over.
    pub(super) fn steer(&mut self, step: Step, asked: &Link, exchange: &Exchange) -> Option<Step> {
        self.notice_new_stage();
        let Some(reply) = exchange.reply() else {
            return Some(step);
        };
        let canceler = match (&step, self.stage()) {
            (Step::Running(status), Some(Stage::Wanted)) => {
                self.cancel_running(status, asked, reply)
            }
            (Step::Stuck(_), Some(Stage::Wanted)) => {
                self.cancel_running(&Status::stuck(), asked, reply)
            }
            // A cancel is refused if the operation has just ended, and its parts may outlive it.
            (Step::Failed(_) | Step::Canceled(_), Some(Stage::Wanted | Stage::GivenUp(..))) => {
                let mark = self.mark_to_cancel_by();
                let tracker = self.phase.tracker();
                tracker.and_then(|tracker| cancel::of_ended(tracker, mark.as_ref(), self.context()))
            }
            _ => None,
        };
        let Some(canceler) = canceler else {
            return Some(step);
        };
        if let Some(Stage::GivenUp(_, trouble)) = self.stage() {
            self.events.push(Event::Notice(trouble.summary.clone()));
        }
        self.recover();
        self.set_stage(Stage::Asking(canceler, exchange.now));
        self.refuse_untrusted_cancel();
        None
    }

    /// What was asked of one stage, or refused by it, says nothing about the next.
    fn notice_new_stage(&mut self) {
        let (Some(canceling), Some(tracker)) = (&mut self.canceling, self.phase.tracker()) else {
            return;
        };
        let recipe_stage = cancel::of_recipe_stage(tracker);
        if recipe_stage != canceling.recipe_stage {
            canceling.recipe_stage = recipe_stage;
            canceling.stage = Stage::Wanted;
            canceling.failed_tries = 0;
        }
    }

    /// The canceler for work that a poll calls running, if it is to be used now.
    fn cancel_running(&mut self, status: &Status, asked: &Link, reply: &Reply) -> Option<Canceler> {
        let tracker = self.phase.tracker()?;
        let mark = self.mark_to_cancel_by();
        let canceler = match cancel::of_running(tracker, mark.as_ref(), reply, self.context()) {
            Ok(canceler) => canceler,
            Err(reason) => {
                self.set_stage(Stage::GivenUp(Outcome::NotCanceled, Problem::new(reason)));
                return None;
            }
        };
        // A 404 can count as running, but shows nothing to cancel.
        if !reply.is_2xx() || !cancel::is_shown_by(tracker, asked, self.context()) {
            return None;
        }
        if canceler.next_call().method == Method::Delete && cancel::is_stopping(&status.state) {
            self.set_stage(Stage::Asked);
            return None;
        }
        self.events.push(Event::Status(status.clone()));
        Some(canceler)
    }

    /// A version 1 handle has no mark, but the service keeps a PUT's correlation ID as the run's.
    fn mark_to_cancel_by(&self) -> Option<Mark> {
        if let Some(mark) = &self.mark {
            return Some(Mark::clone(mark));
        }
        if self.request.method != Method::Put {
            return None;
        }
        Some(Mark::of_run(self.ids.correlation_id.as_deref()))
    }

    /// A recipe's headers and body do not go to another origin, and without them it is no cancel.
    fn refuse_untrusted_cancel(&mut self) {
        let Some(call) = self.next_cancel_call() else {
            return;
        };
        if call.method.is_read() || self.trusts(&call.link) {
            return;
        }
        let origin = call.link.origin();
        let problem = Problem::new(format!("the cancel goes to {origin}, which is not trusted"))
            .with_hint(format!(
                "if it may have the credentials, add --trust-origin {origin}"
            ));
        self.set_stage(Stage::GivenUp(Outcome::NotCanceled, problem));
    }
}
