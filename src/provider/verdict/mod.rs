//! The one gate that every inferred success passes, whatever the provider.
//!
//! Success is inferred when a 2xx names nothing more to follow. The first of [`RULES`] that applies
//! to the reply decides, and if none does, it is success. docs/verdict.md has the same table.
//! A success that is stated passes only [`RULES_FOR_STATED`].

mod body;
mod facts;
mod finding;
mod member;
mod signs;
mod walk;

use self::body::Body;
use self::facts::Facts;
use self::finding::{
    ALLOW_SYNC, FOLLOW_IT, Finding, doubtful, follow, may_go_on, may_have_failed, may_yet_change,
    poll_own_url, step,
};
use self::signs::Kind;
use super::deletion::Deletion;
use super::document::reason;
use super::location::{Dialect, Location, unfinished_export_status};
use super::step::{Evidence, Patience, Source, Step};
use super::words::Meaning;
use super::{Context, Start, Status, Tracker};
use crate::model::call::Method;
use crate::model::problem::Problem;
use crate::model::reply::Reply;

pub enum Verdict {
    Succeeded(Evidence),
    /// The work may go on, and this is how to find out.
    Follow(Start),
    /// It is not a success, or not yet.
    Other(Step),
}

type Rule = fn(&Facts) -> Option<Finding>;

const RULES: [Rule; 16] = [
    unfinished_export,
    own_word,
    unreadable,
    reports_an_error,
    failure_word,
    says_not_done,
    awaits_own_word,
    numeric_state,
    created_and_running,
    being_deleted,
    accepted,
    failed_in_part,
    no_state_to_match,
    work_under_way,
    other_signs,
    post_to_unknown_api,
];
const RULES_FOR_STATED: [Rule; 2] = [own_word, other_signs];

pub fn judge(reply: &Reply, source: Source, context: Context) -> Verdict {
    let facts = Facts::gather(reply, source, context);
    match apply(&RULES, &facts) {
        Some(verdict) => verdict,
        None if facts.has_success_word() => Verdict::Succeeded(Evidence::StateWord),
        None if facts.is_first_reply_to(Method::Get) => {
            Verdict::Succeeded(Evidence::NothingToWatch)
        }
        None => Verdict::Succeeded(Evidence::Inferred(source)),
    }
}

pub fn judge_stated(reply: &Reply, source: Source, context: Context) -> Verdict {
    let facts = Facts::gather(reply, source, context);
    match apply(&RULES_FOR_STATED, &facts) {
        Some(verdict) => verdict,
        None if source == Source::GoogleOperation => Verdict::Succeeded(Evidence::Done),
        None if source == Source::OdataResult => Verdict::Succeeded(Evidence::StatusCode),
        None => Verdict::Succeeded(Evidence::StateWord),
    }
}

fn apply(rules: &[Rule], facts: &Facts) -> Option<Verdict> {
    // With a condition, that decides whether the work is over.
    let lifts_doubt = facts.context.rules.allow_sync || facts.context.condition.is_some();
    rules.iter().find_map(|rule| match rule(facts)? {
        Finding::Certain(verdict) => Some(verdict),
        Finding::Doubtful(_) if lifts_doubt => None,
        Finding::Doubtful(step) => Some(Verdict::Other(step)),
    })
}

/// A GET has read a FHIR status URL, whose 200 is about the GET and not about the export.
fn unfinished_export(facts: &Facts) -> Option<Finding> {
    if !facts.is_first_reply_to(Method::Get) || unfinished_export_status(facts.reply).is_none() {
        return None;
    }
    let location = Location::new(facts.context.request.url.clone(), Dialect::Plain);
    let start = Start::attach(Tracker::Location(location), facts.reply, facts.context);
    Some(Finding::Certain(Verdict::Follow(start)))
}

/// A state field holds a word or number of `--success`, `--failure` or `--canceled`.
fn own_word(facts: &Facts) -> Option<Finding> {
    let field = facts.field_with_own_word()?;
    if field.meaning.is_bad() {
        return step(field.state().bad_end(reason(facts.reply)));
    }
    // A 202 says that the work is not over, whatever its body says.
    if facts.reply.status == 202 {
        return None;
    }
    Some(Finding::Certain(Verdict::Succeeded(Evidence::StateWord)))
}

/// The reply is not the service's answer: a sign-in page, an event stream, a missing body.
fn unreadable(facts: &Facts) -> Option<Finding> {
    if facts.reply.is_sound() {
        None
    } else if facts.is_first_reply() {
        step(Step::Unknown(Problem::of_reply("the service", facts.reply)))
    } else {
        step(Step::NoVerdict)
    }
}

/// There is no word for success at the top, and the body has an `error`, `errors: true`, or a false
/// `ok`, `success` or `succeeded`.
fn reports_an_error(facts: &Facts) -> Option<Finding> {
    if facts
        .fields
        .iter()
        .any(|field| field.is_at_top() && field.meaning == Meaning::Succeeded)
    {
        return None;
    }
    let says_not_ok = facts.flag(&["ok", "success", "succeeded"], false).is_some();
    if !facts.has_error() && !says_not_ok && facts.flag(&["errors"], true).is_none() {
        return None;
    }
    let summary = format!(
        "the service answered {} with an error",
        facts.reply.status_line()
    );
    step(Step::Failed(
        Problem::new(summary).with_body_of(facts.reply),
    ))
}

/// A state field says failed or canceled. After DELETE that is only the deleted thing's last state.
fn failure_word(facts: &Facts) -> Option<Finding> {
    if facts.method() == Method::Delete {
        return None;
    }
    let provisioning = facts.field(|field| field.is("provisioningState") && field.meaning.is_bad());
    let field = provisioning
        .or_else(|| facts.field(|field| field.meaning == Meaning::Failed))
        .or_else(|| facts.field(|field| field.meaning == Meaning::Canceled))?;
    if facts.writes_a_resource() && provisioning.is_none() {
        let seen = format!("{field}, which may be this write's outcome or the resource's own");
        return doubtful(facts, &seen);
    }
    step(field.state().bad_end(reason(facts.reply)))
}

/// A status URL says that `done`, `finished`, `complete` or `completed` is false.
fn says_not_done(facts: &Facts) -> Option<Finding> {
    if facts.source != Source::StatusUrl {
        return None;
    }
    facts.flag(&["done", "finished", "complete", "completed"], false)?;
    step(Step::Running(Status::new(None, facts.reply.outline())))
}

/// `--success` names the word or number to wait for, and the state is still another.
fn awaits_own_word(facts: &Facts) -> Option<Finding> {
    if facts.context.rules.words.success.is_empty() || facts.has_success_word() {
        return None;
    }
    let field = if facts.watches_own_url() {
        facts.fields.first()?
    } else {
        facts.unexplained_number()?
    };
    let status = Status::new(Some(field.state()), facts.reply.outline());
    if facts.is_first_reply() {
        poll_own_url(facts, status)
    } else {
        step(Step::Running(status))
    }
}

/// A status URL gives its state as a number, which means nothing by itself.
fn numeric_state(facts: &Facts) -> Option<Finding> {
    let field = facts.unexplained_number()?;
    let problem = Problem::new(format!("{field}, and nothing says what that number means"))
        .showing(facts.reply)
        .with_hint("name the numbers with --success and --failure")
        .with_hint(ALLOW_SYNC);
    Some(Finding::Doubtful(Step::Unknown(problem)))
}

/// Off Resource Manager, a 201 to PUT or PATCH with a running `status` is its own monitor.
fn created_and_running(facts: &Facts) -> Option<Finding> {
    let is_created = facts.is_first_reply() && facts.reply.status == 201;
    if !is_created || !facts.writes_a_resource() || facts.context.on_resource_manager() {
        return None;
    }
    let field = facts.field(|field| {
        field.is_at_top() && field.is("status") && field.meaning == Meaning::Running
    })?;
    poll_own_url(
        facts,
        Status::accepted(Some(field.state()), facts.reply.outline()),
    )
}

/// The reply to a DELETE says that the resource is still being deleted. Some of Resource Manager's
/// services return the resource unchanged and delete it later, so it is read once more.
fn being_deleted(facts: &Facts) -> Option<Finding> {
    if facts.method() != Method::Delete {
        return None;
    }
    let field = facts.field(|field| field.says_deleting());
    let deletion = if field.is_some() {
        Deletion::under_way(facts.reply)
    } else if facts.is_first_reply() && facts.returns_a_managed_resource() {
        Deletion::to_be_checked(facts.reply)
    } else {
        return None;
    };
    let status = Status::accepted(field.map(|field| field.state()), facts.reply.outline());
    follow(Tracker::Deletion(deletion), status)
}

/// A 202 says that the work is not over, so not even `--allow-sync` makes it a success. Only a
/// condition can tell.
fn accepted(facts: &Facts) -> Option<Finding> {
    if facts.reply.status != 202 || facts.context.condition.is_some() {
        return None;
    }
    let problem = Problem::new("the service accepted the request (202) but named nothing to poll");
    step(Step::Unknown(
        problem.showing(facts.reply).with_hint(FOLLOW_IT),
    ))
}

/// A 207 has an outcome for each item, and a list of `errors` may be all that a request achieved.
fn failed_in_part(facts: &Facts) -> Option<Finding> {
    if facts.reply.status == 207 {
        return doubtful(
            facts,
            "the service answered 207, so some items may have failed",
        );
    }
    let reads_a_record = facts.is_first_reply_to(Method::Get);
    if reads_a_record || facts.has_success_word() || !facts.holds_only_errors() {
        return None;
    }
    doubtful(facts, "the reply has a list of errors, and no result")
}

/// A GET is to wait for a word of `--success`, but the reply has no field that could hold one.
fn no_state_to_match(facts: &Facts) -> Option<Finding> {
    let expects_a_state = facts.watches_own_url() && !facts.context.rules.words.success.is_empty();
    if !expects_a_state || !facts.fields.is_empty() {
        return None;
    }
    doubtful(
        facts,
        "--success is given, but the reply has no state field to match it",
    )
}

/// A state field holds a running word, or the reply to a POST is only a ticket for a job.
fn work_under_way(facts: &Facts) -> Option<Finding> {
    let running = facts.field(|field| field.meaning == Meaning::Running);
    if facts.is_first_reply_to(Method::Post) {
        let seen = match running {
            Some(field) => field.to_string(),
            None => format!("the reply only names a job, in {}", facts.ticket()?),
        };
        return doubtful(facts, &format!("{seen}, so the work may go on"));
    }
    // What is being polled may yet change. Resource Manager keeps to 202 while it works, and the
    // nested state of a resource that was written, such as a running site's, is its own.
    let field = running?;
    let is_polled = matches!(facts.source, Source::StatusUrl | Source::Resource);
    let is_resources_own = facts.writes_a_resource() && !field.is_at_top();
    if !is_polled || is_resources_own || facts.context.on_resource_manager() {
        return None;
    }
    let problem = Problem::new(format!("{field}, so the work may go on")).showing(facts.reply);
    Some(may_yet_change(Patience::Full, problem))
}

/// Something outside the state fields tells of a failure, or of work that goes on.
fn other_signs(facts: &Facts) -> Option<Finding> {
    let body = Body::of(facts);
    let sign = signs::find(facts, body)
        .into_iter()
        .find(|sign| sign.kind != Kind::Failure || !facts.context.defines_failure())?;
    let what_may_be = match sign.kind {
        Kind::Failure => "have failed",
        Kind::Running | Kind::PerhapsRunning => "go on",
    };
    let mut problem = Problem::new(format!("{}, so the work may {what_may_be}", sign.seen));
    // A stored thing can be read again, and may hold secrets.
    if !body.is_stored() || facts.ticket().is_some() {
        problem = problem.showing(facts.reply);
    }
    match sign.kind {
        Kind::Failure => Some(may_have_failed(facts, problem)),
        // Neither of these replies can change.
        _ if facts.is_first_reply() || facts.context.on_resource_manager() => {
            Some(may_go_on(problem))
        }
        Kind::Running => Some(may_yet_change(Patience::Full, problem)),
        Kind::PerhapsRunning => Some(may_yet_change(Patience::Brief, problem)),
    }
}

/// Most job servers answer a POST with a plain 2xx while the work goes on. One that was offered
/// `Prefer: respond-async`, and answered at once all the same, has finished (RFC 7240).
fn post_to_unknown_api(facts: &Facts) -> Option<Finding> {
    let is_unknown_post =
        facts.source == Source::FirstReplyOfUnknownApi && facts.method() == Method::Post;
    if !is_unknown_post || facts.has_success_word() || facts.context.asks_for_a_job {
        return None;
    }
    let mut seen = format!("the service answered {}", facts.reply.status_line());
    if let Some(link) = facts.reply.link("location") {
        seen += &format!(" with the Location {link}");
    }
    doubtful(
        facts,
        &format!("{seen}, but did not say that the work is over"),
    )
}
