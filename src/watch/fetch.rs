//! Fetching the result of an operation that has succeeded. Nothing here overturns that success.

use super::redirect::Redirect;
use super::retry::Trouble;
use super::{Ending, Event, Exchange, Phase, Watch};
use crate::model::outcome::Outcome;
use crate::provider::Results;

const SUBJECT: &str = "the result's URL";

impl Watch {
    /// The ending, once no candidate is left to try and no page to fetch.
    pub(super) fn fetched(&mut self) -> Option<Ending> {
        let Phase::Succeeded(results) = &self.phase else {
            return None;
        };
        if !self.options.wants_result {
            Some(Ending::succeeded(None, self.evidence))
        } else if results.candidates.is_empty() && self.pages.is_none() {
            self.begin_pages(results.clone())
        } else {
            None
        }
    }

    pub(super) fn read_candidate(&mut self, exchange: &Exchange) -> Option<Ending> {
        let Some(reply) = exchange.reply() else {
            return self.retry_fetch(exchange);
        };
        if matches!(reply.status, 301..=303 | 307 | 308) {
            return match self.follow_redirect(exchange) {
                Redirect::Followed => None,
                Redirect::NoTarget => self.retry_fetch(exchange),
                Redirect::TooMany(problem) => self.end(Outcome::NoResult, problem),
            };
        }
        if self.pages.is_some() {
            return self.read_page(exchange);
        }
        let is_not_ready = (reply.status == 202 && reply.is_sound())
            || (reply.status == 404 && exchange.call.link == self.request.url);
        if is_not_ready {
            self.wait_for_result(exchange);
        } else if reply.is_sound() && !reply.is_empty() {
            let mut results = Results::of(reply);
            Self::note_source(&mut results, exchange);
            self.phase = Phase::Succeeded(results);
            self.recover();
        } else if reply.is_sound() || matches!(reply.status, 400 | 404 | 405) {
            self.skip_candidate(exchange);
        } else {
            return self.retry_fetch(exchange);
        }
        None
    }

    fn wait_for_result(&mut self, exchange: &Exchange) {
        let trouble = Trouble::ResultNotReady;
        // A longer wait than is allowed for this would only delay the next candidate.
        let asks_too_much = exchange.hint() > Some(trouble.patience(self.options.retry_for));
        if asks_too_much
            || self
                .retry(exchange, trouble, exchange.problem(SUBJECT))
                .is_err()
        {
            self.skip_candidate(exchange);
        }
    }

    fn retry_fetch(&mut self, exchange: &Exchange) -> Option<Ending> {
        if self.pages.is_some() {
            return self.read_page(exchange);
        }
        let problem = self
            .retry(exchange, Trouble::of(exchange), exchange.problem(SUBJECT))
            .err()?;
        self.end(
            Outcome::NoResult,
            problem.with_hint("-o none does without the result"),
        )
    }

    fn skip_candidate(&mut self, exchange: &Exchange) {
        self.recover();
        let decision = format!("{} holds no result", exchange.call.link);
        self.events.push(Event::Decision(decision));
        if let Phase::Succeeded(results) = &mut self.phase {
            results.candidates.pop_front();
        }
    }
}
