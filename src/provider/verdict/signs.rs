//! Signs of failure or of unfinished work that stand outside the usual state fields.
//!
//! No protocol defines them, so they only ever raise doubt. How far they are looked for depends on
//! what the body is, since a stored thing has many states that say nothing about this request.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde_json::Value;

use super::facts::{Facts, JOB_NOUNS, says_something};
use super::members::{self, Member, Reach};
use crate::model::call::Method;
use crate::model::json;
use crate::model::payload::Payload;
use crate::provider::document::provisioning_state;
use crate::provider::state_field;
use crate::provider::step::Source;
use crate::provider::words::{Meaning, fold, parts_of, sounds_bad, sounds_unfinished};

/// A larger body is data, and only its outline is searched, so that it can stay on disk.
const LARGEST_REPORT: u64 = 16 << 20;
/// A longer value is not quoted, since it is more than a word.
const LONGEST_WORD: usize = 40;
/// Names for how a piece of work ended.
const VERDICTS: [&str; 3] = ["result", "outcome", "conclusion"];
/// A POST whose last segment starts with one of these only reads.
const READING_VERBS: [&str; 10] = [
    "list", "query", "search", "find", "get", "describe", "lookup", "read", "export", "download",
];

/// Each is a phrase, such as `conclusion is failure`.
#[derive(Default)]
pub struct Signs {
    pub of_failure: BTreeSet<String>,
    pub of_running: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Body {
    /// The thing that was written.
    Resource,
    /// What a read asked for, or a status document whose protocol says where the outcome is.
    Record,
    /// The service's account of the work.
    Report,
}

struct Search<'a> {
    facts: &'a Facts<'a>,
    body: Body,
    /// Azure keeps the error of a step that it retried beside `Succeeded`, so there only a state
    /// can contradict that word.
    ignores_errors: bool,
}

pub fn find(facts: &Facts) -> Signs {
    let search = Search::new(facts);
    let Some(payload) = &facts.reply.body else {
        return Signs::default();
    };
    // The last state of a deleted thing is not that of its deletion.
    if search.body == Body::Resource && facts.method() == Method::Delete {
        return Signs::default();
    }
    let mut signs = search.signs_in(&search.text_of(payload));
    let is_empty = signs.of_failure.is_empty() && signs.of_running.is_empty();
    if !is_empty && let Some(sent) = facts.context.json_body {
        let echoes = search.signs_in(sent);
        signs.of_failure = &signs.of_failure - &echoes.of_failure;
        signs.of_running = &signs.of_running - &echoes.of_running;
    }
    signs
}

impl<'a> Search<'a> {
    fn new(facts: &'a Facts<'a>) -> Self {
        let outline = facts.reply.outline();
        let is_managed = provisioning_state(outline).is_some();
        let is_written = facts.source != Source::StatusUrl
            && (facts.writes_a_resource() || facts.method() == Method::Delete)
            && has_identity(outline);
        let body = match facts.source {
            Source::Monitor => Body::Record,
            Source::GoogleOperation => Body::Resource,
            _ if is_managed || is_written => Body::Resource,
            _ if facts.is_first_reply_to(Method::Get) || only_reads(facts) => Body::Record,
            _ => Body::Report,
        };
        let is_azure = is_managed || facts.context.on_resource_manager();
        Self {
            facts,
            body,
            ignores_errors: matches!(facts.source, Source::Monitor | Source::GoogleOperation)
                || (is_azure && facts.has_success_word()),
        }
    }

    fn reach(&self) -> Reach {
        match self.body {
            Body::Report => Reach::Everywhere,
            Body::Resource | Body::Record => Reach::TwoLevels,
        }
    }

    fn text_of<'p>(&self, payload: &'p Payload) -> Cow<'p, str> {
        let outline = self.facts.reply.outline();
        let is_on_disk = matches!(payload, Payload::Spooled(_));
        let fits = payload.len() <= LARGEST_REPORT;
        if payload.is_json() {
            let needs_all = self.body == Body::Report && members::outline_hides_some(outline);
            if is_on_disk && !(fits && needs_all) {
                return outline.to_string().into();
            }
            return payload.json().unwrap_or_default().into();
        }
        let is_structured = payload.start().trim_ascii().starts_with(b"<")
            || payload.start().trim_ascii().starts_with(b"{");
        let bytes = if fits && is_structured {
            payload.bytes()
        } else {
            payload.start()
        };
        encoding_rs::UTF_8.decode(bytes).0
    }

    fn signs_in(&self, text: &str) -> Signs {
        let mut signs = Signs::default();
        members::visit_all(text, self.reach(), &mut |member| {
            if member.is_error() {
                if self.is_an_error(&member) {
                    signs.of_failure.insert(format!("{} is set", member.path()));
                }
            } else if self.is_failure_word(&member)
                || self.is_failure_value(&member)
                || self.is_failing_exit_code(&member)
            {
                signs.of_failure.insert(describe(&member));
            } else if self.is_running_word(&member) {
                signs.of_running.insert(describe(&member));
            }
        });
        signs
    }

    fn is_an_error(&self, member: &Member) -> bool {
        if self.ignores_errors || !says_something(&member.value) || is_denial(&member.value) {
            return false;
        }
        match member.key {
            "error" if member.parents.is_empty() && self.facts.reply.is_json() => {
                self.facts.has_error() && !self.facts.says_succeeded_at_top()
            }
            "error" => true,
            // An analysis lists the documents that it could not read beside those that it could.
            "errors" => !member.is_beside_results && self.counts_details(),
            // Resource Manager's only name for an error is `error`.
            _ => self.counts_details() && !self.facts.context.on_resource_manager(),
        }
    }

    /// A stored thing may count its own failures, or keep their messages.
    fn counts_details(&self) -> bool {
        self.body != Body::Resource && !self.facts.is_first_reply_to(Method::Get)
    }

    /// A flag, a count or a status code that reports a failure.
    fn is_failure_value(&self, member: &Member) -> bool {
        if self.ignores_errors || !self.counts_details() {
            return false;
        }
        let name = member.key;
        match &member.value {
            Value::Bool(false) => matches!(
                name.strip_prefix("is").unwrap_or(name),
                "ok" | "success" | "succeeded" | "successful"
            ),
            Value::Bool(true) => matches!(
                name,
                "failed" | "timedout" | "iserror" | "haserror" | "haserrors"
            ),
            Value::Number(number) => {
                let is_count = matches!(
                    name,
                    "failed" | "failedcount" | "failurecount" | "errorcount"
                );

                let is_status_code =
                    name.ends_with("statuscode") || name == "status" || name == "code";
                let number = number.as_f64().unwrap_or_default();
                (is_count && number != 0.0) || (is_status_code && (400.0..600.0).contains(&number))
            }
            _ => false,
        }
    }

    /// A service that runs a command reports success for having run it, as AKS does.
    fn is_failing_exit_code(&self, member: &Member) -> bool {
        let is_not_zero = member.value.as_f64().is_some_and(|code| code != 0.0);
        let may_be_stored = self.facts.is_first_reply() && self.facts.method() != Method::Post;
        is_not_zero && !may_be_stored && matches!(member.key, "exitcode" | "exitstatus")
    }

    fn is_failure_word(&self, member: &Member) -> bool {
        let Some(word) = self.state_word(member) else {
            return false;
        };
        match self.facts.context.rules.words.meaning(word) {
            Meaning::Failed => true,
            // A resource that was told to stop says so.
            Meaning::Canceled => self.body != Body::Resource,
            Meaning::Unlisted => sounds_bad(word),
            Meaning::Succeeded | Meaning::Running => false,
        }
    }

    fn is_running_word(&self, member: &Member) -> bool {
        let facts = self.facts;
        let Some(word) = self.state_word(member) else {
            return false;
        };
        if self.body == Body::Resource || self.ignores_errors {
            return false;
        }
        // Nothing but the work has a state at a status URL, until that has a word for success.
        let is_the_works = is_about_a_job(member)
            || (facts.source == Source::StatusUrl
                && !facts.has_success_word()
                && !member.is_in_list());
        let is_running = match facts.context.rules.words.meaning(word) {
            Meaning::Running => true,
            Meaning::Unlisted => !facts.is_first_reply() && sounds_unfinished(word),
            _ => false,
        };
        is_the_works && is_running
    }

    /// The member's text, if its name says that it is a state.
    fn state_word<'m>(&self, member: &'m Member) -> Option<&'m str> {
        let word = member.value.as_str()?;
        let key = member.key;
        let mut endings = ["status", "state", "phase"].iter().chain(&VERDICTS);
        let is_state = key.is_empty() || endings.any(|ending| key.ends_with(ending));
        if !is_state || key == "powerstate" {
            return None;
        }
        // A resource's other states, such as `backupStatus`, are those of its parts.
        let is_relevant = self.body != Body::Resource
            || key.is_empty()
            || VERDICTS.contains(&key)
            || state_field::is_state_name(member.name)
            || starts_with_job_noun(member.name);
        is_relevant.then_some(word)
    }
}

/// A text such as `None`, which some services put where an error would be.
fn is_denial(error: &Value) -> bool {
    let text = fold(error.as_str().unwrap_or_default());
    matches!(
        text.as_str(),
        "none" | "null" | "noerror" | "ok" | "success" | "0"
    )
}

/// Whether the body names a thing. A gateway's `requestId` does not.
fn has_identity(body: &Value) -> bool {
    let is_identity = |key: &String| {
        let parts = parts_of(key);
        match Vec::from_iter(parts.iter().map(String::as_str))[..] {
            ["request" | "correlation" | "trace", ..] => false,
            [.., "id" | "uuid"] | ["name" | "kind"] => true,
            _ => false,
        }
    };
    body.as_object()
        .is_some_and(|members| members.keys().any(is_identity))
}

fn only_reads(facts: &Facts) -> bool {
    let path = facts.context.request.url.path().trim_end_matches('/');
    let action = path.rsplit(['/', ':']).next().unwrap_or_default();
    let verb = parts_of(action).into_iter().next().unwrap_or_default();
    facts.method() == Method::Post && READING_VERBS.contains(&verb.as_str())
}

fn starts_with_job_noun(name: &str) -> bool {
    parts_of(name)
        .first()
        .is_some_and(|part| JOB_NOUNS.contains(&part.as_str()))
}

/// Such as `jobStatus`, `tasks[].state`, a state in the `data` of an envelope, or a bare word.
fn is_about_a_job(member: &Member) -> bool {
    let is_job = |name: &String| {
        let name = fold(name.trim_end_matches("[]"));
        name == "data" || JOB_NOUNS.contains(&name.trim_end_matches('s'))
    };
    member.name.is_empty() || starts_with_job_noun(member.name) || member.parents.iter().any(is_job)
}

fn describe(member: &Member) -> String {
    let mut place = member.path();
    if place.is_empty() {
        place = "the reply's text".into();
    }
    match json::scalar(&member.value) {
        Some(word) if word.len() <= LONGEST_WORD => format!("{place} is {word}"),
        _ => format!("{place} reads like an error"),
    }
}
