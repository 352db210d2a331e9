//! Polling: acting on what the provider makes of each reply, and pacing the next poll.

use std::time::Duration;

use super::pace::{Feedback, Progress};
use super::redirect::Redirect;
use super::retry::Trouble;
use super::{Ending, Event, Exchange, Phase, Watch, pace};
use crate::model::outcome::Outcome;
use crate::model::problem::Problem;
use crate::provider::{
    self, Context, Evidence, Loss, Patience, Poll, Results, Rules, Status, Step, Tracker,
};

/// How long an unknown word may stand before `--success` is suggested.
const UNLISTED_FOR: Duration = Duration::from_secs(300);
/// A long poll that took this long was held, if only for the shortest `--poll-timeout`.
const HELD: Duration = Duration::from_millis(900);
/// A service that has news this many times in a row without holding a poll never holds one.
const MOST_INSTANT_NEWS: u8 = 8;

/// What the polls have shown so far.
#[derive(Default)]
pub struct Seen {
    status: Option<Status>,
    state_since: Duration,
    has_suggested_success: bool,
    instant_news: u8,
    /// Why the last try brought no usable answer.
    pub last_trouble: Option<Problem>,
}

impl Seen {
    pub fn describe(&self) -> String {
        match &self.status {
            Some(status) => format!("the operation goes on (last seen: {})", status.state),
            None => "the operation goes on".to_owned(),
        }
    }
}

impl Watch {
    /// The service's last word for the state, if this run has seen one.
    pub fn last_state(&self) -> Option<&str> {
        Some(&self.seen.status.as_ref()?.state)
    }

    pub(super) fn next_poll(&self, tracker: &Tracker) -> Poll {
        if !self.wants_to_cancel() {
            return tracker.poll(self.context());
        }
        let rules = Rules {
            poll_timeout: Some(0),
            ..self.options.rules.clone()
        };
        tracker.poll(Context {
            rules: &rules,
            ..self.context()
        })
    }

    pub(super) fn read_poll(&mut self, exchange: &Exchange) -> Option<Ending> {
        let context = self.options.context(&self.request);
        if let (Some(reply), Some(mark)) = (exchange.reply(), &self.mark)
            && let Some(problem) = mark.check_poll(reply, context)
        {
            return self.end(Outcome::Unknown, problem);
        }
        let (_, asked) = self.plan();
        let step = match (exchange.reply(), &mut self.phase) {
            // A 303 is left to the provider, because it can mean that the work is over.
            (Some(reply), _) if matches!(reply.status, 301 | 302 | 307 | 308) => {
                match self.follow_redirect(exchange) {
                    Redirect::Followed => return None,
                    Redirect::NoTarget => Step::NoVerdict,
                    Redirect::TooMany(problem) => return self.lose(Loss::Other, problem, exchange),
                }
            }
            (Some(reply), Phase::Tracking(tracker)) => {
                let reading = provider::read(tracker, reply, context);
                self.announce_recipe(reading.recipe);
                reading.step
            }
            _ => Step::NoVerdict,
        };
        let step = self.steer(step, &asked.link, exchange)?;
        self.take_step(step, exchange)
    }

    pub(super) fn take_step(&mut self, step: Step, exchange: &Exchange) -> Option<Ending> {
        if !matches!(
            step,
            Step::NoVerdict | Step::Doubt(..) | Step::CheckElsewhere
        ) {
            self.recover();
        }
        match step {
            Step::Running(status) => {
                if let Some(ending) = self.end_uncanceled(&status) {
                    return Some(ending);
                }
                self.keep_polling(status, exchange);
            }
            Step::NoVerdict => return self.retry_poll(exchange),
            Step::Doubt(patience, problem) => return self.doubt(patience, problem, exchange),
            Step::CheckElsewhere => {}
            Step::Moved(notice) => self.events.extend(notice.map(Event::Notice)),
            Step::Resubmit => self.resubmit(),
            Step::Succeeded(evidence, mut results) => {
                Self::note_source(&mut results, exchange);
                self.succeed(evidence, results);
            }
            Step::SucceededWithoutResult(evidence, _) if !self.options.wants_result => {
                self.succeed(evidence, Results::default());
            }
            // The tracker stays, so that `resume` can try another `--result`.
            Step::SucceededWithoutResult(_, problem) => {
                return self.end(Outcome::NoResult, problem);
            }
            Step::Failed(problem) => {
                return self.end_after_inspection(Outcome::Failed, problem, exchange.now);
            }
            Step::Stuck(_) if self.is_canceling() => {
                return self.take_step(Step::Running(Status::stuck()), exchange);
            }
            // The tracker stays, so that a batch's state file can still cancel the work.
            Step::Stuck(problem) => return Some(Ending::bad(Outcome::Failed, problem)),
            Step::Canceled(problem) => {
                return self.end_after_inspection(Outcome::Canceled, problem, exchange.now);
            }
            Step::Unknown(problem) => return self.end(Outcome::Unknown, problem),
        }
        None
    }

    pub(super) fn announce_recipe(&mut self, name: Option<String>) {
        if let Some(name) = name {
            self.events
                .push(Event::Notice(format!("using the recipe {name}")));
        }
    }

    fn succeed(&mut self, evidence: Evidence, results: Results) {
        let decision = format!("it has succeeded: {}", evidence.describe());
        self.events.push(Event::Decision(decision));
        self.evidence = Some(evidence);
        self.phase = Phase::Succeeded(results);
    }

    fn resubmit(&mut self) {
        if let Phase::Tracking(tracker) = &self.phase {
            let decision = "more records match, so the request goes to the next link";
            self.events.push(Event::Decision(decision.into()));
            self.phase = Phase::Submitting {
                may_have_arrived: false,
                continues: Some(tracker.clone()),
            };
        }
    }

    fn retry_poll(&mut self, exchange: &Exchange) -> Option<Ending> {
        let problem = exchange.problem("the status URL");
        let problem = *self.retry(exchange, Trouble::of(exchange), problem).err()?;
        let loss = match exchange.reply() {
            Some(reply) if (400..500).contains(&reply.status) && !exchange.is_transient() => {
                Loss::Refused(reply.status)
            }
            _ => Loss::Other,
        };
        self.lose(loss, problem, exchange)
    }

    /// Tells the tracker that retrying has stopped. It may know another way.
    fn lose(&mut self, loss: Loss, problem: Problem, exchange: &Exchange) -> Option<Ending> {
        let context = self.options.context(&self.request);
        let step = match &mut self.phase {
            Phase::Tracking(tracker) => {
                let reading = provider::lost(tracker, loss, problem, context);
                self.announce_recipe(reading.recipe);
                match reading.step {
                    // One job has failed, but the one that was lost may go on.
                    Step::Failed(problem) if self.is_canceling() => Step::Unknown(problem),
                    step => step,
                }
            }
            _ => Step::Unknown(problem),
        };
        self.take_step(step, exchange)
    }

    fn doubt(
        &mut self,
        patience: Patience,
        problem: Problem,
        exchange: &Exchange,
    ) -> Option<Ending> {
        let trouble = match patience {
            Patience::Brief => Trouble::NotThereYet,
            Patience::Full => Trouble::Outage,
        };
        let limit = self
            .streak
            .limit(trouble, exchange.now, self.options.retry_for);
        if exchange.now >= limit {
            return self.lose(Loss::Other, problem, exchange);
        }
        self.pause(exchange);
        if self.not_before.is_none() && self.options.interval.is_none() {
            self.due = self.due.min(limit);
        }
        let known_hints = self.seen.last_trouble.as_ref().map(|last| &last.hints);
        let mut new_hints = problem.hints.clone();
        new_hints.retain(|hint| !known_hints.is_some_and(|known| known.contains(hint)));
        self.note_trouble(problem, self.due - exchange.now);
        // A doubt can last for minutes, so the user learns at once what would settle it.
        for hint in new_hints {
            self.events.push(Event::Notice(format!("hint: {hint}")));
        }
        None
    }

    fn keep_polling(&mut self, status: Status, exchange: &Exchange) {
        let has_changed = self.seen.status.as_ref() != Some(&status);
        self.suggest_success_if_stuck(&status, exchange.now);
        self.events.push(Event::Status(status.clone()));
        self.seen.status = Some(status);
        self.pause(exchange);
        if self.not_before.is_none() && self.long_poll_may_go_at_once(has_changed, exchange) {
            self.due = exchange.now;
        }
        self.hurry_to_cancel(exchange);
    }

    fn suggest_success_if_stuck(&mut self, status: &Status, now: Duration) {
        let seen = &mut self.seen;
        if seen
            .status
            .as_ref()
            .is_none_or(|last| last.state != status.state)
        {
            seen.state_since = now;
            seen.has_suggested_success = false;
        }
        if status.unlisted && now - seen.state_since >= UNLISTED_FOR && !seen.has_suggested_success
        {
            seen.has_suggested_success = true;
            self.events.push(Event::Notice(format!(
                "the state has been {} for five minutes; if that means finished, name it with \
                 --success or --failure",
                status.state
            )));
        }
    }

    fn long_poll_may_go_at_once(&mut self, has_changed: bool, exchange: &Exchange) -> bool {
        let next = self.next_call();
        if next.hold().is_zero() {
            return false;
        }
        if exchange.now - exchange.asked_at >= HELD {
            self.seen.instant_news = 0;
            return true;
        }
        // The stamp is in the URL, so a new URL is news too. A redirect's target is not.
        let has_new_stamp = self.redirects.targets().is_empty() && next.link != exchange.call.link;
        if !has_changed && !has_new_stamp {
            return false;
        }
        self.seen.instant_news = self.seen.instant_news.saturating_add(1);
        self.seen.instant_news <= MOST_INSTANT_NEWS
    }

    /// What an exchange that has just been read says about the pace.
    pub(super) fn feedback_in(&self, exchange: &Exchange) -> Feedback {
        let now = exchange.now;
        let progress = match self.phase {
            _ if self.is_retrying() || self.is_canceling() => Progress::Unclear,
            Phase::Tracking(_) if self.due > now => Progress::Running,
            Phase::Succeeded(_) | Phase::Ended(_) => Progress::Over,
            _ => Progress::Unclear,
        };
        let pause_until = exchange.hint().map_or(self.due, |wait| now + wait);
        Feedback {
            remaining: exchange.reply().and_then(pace::remaining),
            pause_until: exchange.throttles_others().then_some(pause_until),
            progress,
        }
    }

    /// Brings the next poll forward, unless the service or the user has set its time.
    pub fn hasten(&mut self, now: Duration) {
        if self.not_before.is_none() && self.options.interval.is_none() {
            self.due = now + pace::hastened(self.due.saturating_sub(now));
        }
    }

    fn pause(&mut self, exchange: &Exchange) {
        let now = exchange.now;
        match (self.options.interval, exchange.hint()) {
            (Some(interval), _) => self.due = now + interval,
            (None, Some(hint)) => self.wait_as_asked(hint, now),
            (None, None) => self.due = now + pace::pause(None, now - self.began),
        }
    }
}
