//! How each kind of service is followed: a reply goes in, and the next step comes out.
//!
//! Nothing here does I/O, reads a clock, prints or retries. Every reply enters through [`start`],
//! [`read`] or [`read_resubmission`], and each of those passes a success to `verdict`.

pub mod azure;
mod busy;
pub mod cancel;
pub mod causes;
mod context;
pub mod deletion;
mod detect;
mod document;
pub mod google;
mod graph;
mod http;
pub mod inspection;
pub mod location;
pub mod ontap;
pub mod pages;
pub mod recipe;
pub mod redfish;
mod state_field;
mod status;
mod step;
#[cfg(test)]
mod tests;
mod tracker;
mod verdict;
mod words;

pub use self::azure::FinalStateVia;
pub use self::azure::deployment::Mark;
pub use self::busy::busy_code;
use self::causes::ErrorShape;
pub use self::context::{Context, Rules};
use self::detect::Match;
use self::inspection::Inspection;
pub use self::recipe::Rule;
use self::recipe::Sequel;
pub use self::status::Status;
pub use self::step::{Evidence, Loss, Patience, Poll, Results, Step};
pub use self::tracker::Tracker;
use self::verdict::Verdict;
pub use self::words::Words;
use crate::model::call::Method;
use crate::model::not_json;
use crate::model::problem::Problem;
use crate::model::reply::Reply;

/// In the order in which `auto` prefers them. The last one matches every reply.
pub const PROVIDERS: [Provider; 5] = [
    azure::PROVIDER,
    redfish::PROVIDER,
    ontap::PROVIDER,
    google::PROVIDER,
    http::PROVIDER,
];
pub const AUTO: &str = "auto";

#[derive(Clone, Copy)]
pub struct Provider {
    pub name: &'static str,
    pub about: &'static str,
    /// Command lines for `--help`.
    pub example: &'static str,
    /// Whether a first reply is this provider's.
    detect: fn(&Reply, Context) -> Match,
    /// Reads the first reply, which is a 2xx.
    start: fn(&Reply, Context) -> Start,
    /// Says what an error reply means, where its status code does not.
    explain_refusal: fn(&Reply, Context) -> Option<Refusal>,
    error_shape: ErrorShape,
}

/// What a provider knows about an error reply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    /// It is to be treated as a 429.
    RateLimited,
    /// It is a 429 about one resource, and no reason to hold back calls about others.
    ResourceLocked,
    /// The user can mend it in this way.
    Hint(&'static str),
}

/// What a later reply means.
pub struct Reading {
    pub step: Step,
    /// The recipe that was found by this reply.
    pub recipe: Option<String>,
}

/// What a reply leads to.
pub struct Start {
    /// The tracker to go on with. After a first reply, `None` means that there is nothing to poll.
    /// After a later one, it means that the tracker stays.
    pub tracker: Option<Tracker>,
    pub step: Step,
    /// The recipe that was found by this reply.
    pub recipe: Option<String>,
}

impl Start {
    fn tracked(tracker: Tracker, step: Step) -> Self {
        Self {
            tracker: Some(tracker),
            ..Self::untracked(step)
        }
    }

    fn follow(tracker: Tracker, status: Status) -> Self {
        Self::tracked(tracker, Step::Running(status))
    }

    /// For a first reply that is itself an answer from the URL to poll.
    fn attach(mut tracker: Tracker, reply: &Reply, context: Context) -> Self {
        let step = tracker.inner_mut().read(reply, context);
        Self::tracked(tracker, step)
    }

    fn untracked(step: Step) -> Self {
        Self {
            tracker: None,
            step,
            recipe: None,
        }
    }

    /// Goes on with `next`, keeping this tracker if that has none.
    fn then(self, next: Self) -> Self {
        Self {
            tracker: next.tracker.or(self.tracker),
            step: next.step,
            recipe: next.recipe.or(self.recipe),
        }
    }
}

/// Reads the reply to the user's request. Also gives the name of the provider whose rules applied.
pub fn start(reply: &Reply, context: Context) -> (&'static str, Start) {
    let provider = detect::provider_of(reply, context);
    let mut start = pass_gate((provider.start)(reply, context), reply, context);
    if context.provider != AUTO && context.provider != provider.name {
        // The tracker is kept, so that the handle follows the operation in the right way.
        start.step = Step::Unknown(wrong_provider(context.provider, provider.name));
    }
    (
        provider.name,
        ask_recipes(provider.name, start, reply, context),
    )
}

/// Reads what a request's URL shows after its reply was lost. `None` unless the request's `mark`
/// proves that it has started the operation.
pub fn start_from_look_up(mark: &mut Mark, reply: &Reply, context: Context) -> Option<Start> {
    let start = pass_gate(mark.look_for_run(reply, context)?, reply, context);
    Some(ask_recipes(azure::PROVIDER.name, start, reply, context))
}

/// Lets a recipe, a rule or a condition take over from a provider's start, now or later.
fn ask_recipes(provider: &'static str, start: Start, reply: &Reply, context: Context) -> Start {
    let (mut start, mut sequel) = recipe::take_over(provider, start, reply, context);
    if !start.tracker.as_ref().is_some_and(Tracker::is_condition) {
        start = sequel.go_on(start, reply, context);
    }
    if let Some(step) = too_large_to_judge(reply) {
        return Start::untracked(step);
    }
    start.tracker = start.tracker.map(|tracker| tracker.with_sequel(sequel));
    start
}

/// A rule that asked for the whole of a reply and got nothing has decided nothing.
fn too_large_to_judge(reply: &Reply) -> Option<Step> {
    let cause = reply.load_failure()?;
    let summary = format!("the whole reply is needed to tell the outcome, but {cause}");
    Some(Step::Unknown(Problem::new(summary)))
}

/// Whether a 404 or 410 to the request is an answer for its condition, and not a refusal.
pub fn is_for_condition(reply: &Reply, context: Context) -> bool {
    let Some(condition) = context.condition else {
        return false;
    };
    let method = context.request.method;
    let is_expected = (method.is_read() && !context.asks_for_a_job)
        || (method == Method::Delete && condition.ends_when_gone());
    is_expected && matches!(reply.status, 404 | 410)
}

/// Reads a first reply whose body broke off. `None` unless its headers name what to poll.
pub fn start_from_headers(reply: &Reply, context: Context) -> Option<(&'static str, Start)> {
    let names_a_url = azure::has_monitor(reply)
        || reply.header("location").is_some()
        || reply.header("content-location").is_some();
    if !reply.is_2xx() || !names_a_url || ontap::may_have_lost_its_job(reply, context) {
        return None;
    }
    let (provider, start) = start(reply, context);
    start.tracker.is_some().then_some((provider, start))
}

/// Reads the answer to a poll. It is called for every status code, which a body may outrank.
pub fn read(tracker: &mut Tracker, reply: &Reply, context: Context) -> Reading {
    let (current, _) = tracker.split();
    let step = current.inner_mut().read(reply, context);
    let next = match current {
        Tracker::Recipe(_) => None,
        _ => detect::hand_over(&step, reply, context),
    };
    go_on(
        tracker,
        next.unwrap_or(Start::untracked(step)),
        reply,
        context,
    )
}

/// Reads the 2xx to a request that [`Step::Resubmit`] asked for.
pub fn read_resubmission(tracker: &mut Tracker, reply: &Reply, context: Context) -> Reading {
    let step = tracker.inner_mut().read_resubmission(reply, context);
    go_on(tracker, Start::untracked(step), reply, context)
}

/// Tells the tracker that its polls have brought no verdict, and that retrying has stopped.
pub fn lost(tracker: &mut Tracker, loss: Loss, problem: Problem, context: Context) -> Reading {
    let step = tracker.inner_mut().lost(loss, problem, context);
    let Step::Succeeded(_, results) = &step else {
        return Reading { step, recipe: None };
    };
    // This success rests on the first reply, of which only the body is left.
    let first_reply = Reply::of_body(&context.request.url, results.fallback.as_ref());
    go_on(tracker, Start::untracked(step), &first_reply, context)
}

/// What an error reply means to the named provider, or under `auto` to any.
pub fn explain_refusal(reply: &Reply, context: Context) -> Option<Refusal> {
    PROVIDERS
        .iter()
        .filter(|provider| context.may_be(provider.name))
        .find_map(|provider| (provider.explain_refusal)(reply, context))
        .or_else(|| explain_unreadable_body(reply, context))
}

fn explain_unreadable_body(reply: &Reply, context: Context) -> Option<Refusal> {
    // A service that does not check its input answers 500.
    let may_be_about_the_body = matches!(reply.status, 400 | 415 | 422 | 500);
    if !may_be_about_the_body {
        return None;
    }
    not_json::hint(context.json_body?).map(Refusal::Hint)
}

/// Passes a tracker's step through the gate and on to whatever follows a success.
fn go_on(tracker: &mut Tracker, next: Start, reply: &Reply, context: Context) -> Reading {
    let (current, sequel) = tracker.split();
    let mut next = pass_gate(next, reply, context);
    if !current.is_condition() {
        next = sequel
            .unwrap_or(&mut Sequel::default())
            .go_on(next, reply, context);
    }
    if let Some(step) = too_large_to_judge(reply) {
        next = Start::untracked(step);
    }
    if let Some(next_tracker) = next.tracker {
        *current = next_tracker;
    }
    Reading {
        step: next.step,
        recipe: next.recipe,
    }
}

/// Replaces a success that a protocol stated or inferred by the gate's verdict on it. Every other
/// step passes unchanged.
fn pass_gate(mut start: Start, reply: &Reply, context: Context) -> Start {
    let (Step::Succeeded(evidence, _) | Step::SucceededWithoutResult(evidence, _)) =
        &mut start.step
    else {
        return start;
    };
    let verdict = match *evidence {
        Evidence::Inferred(source) => verdict::judge(reply, source, context),
        Evidence::Stated(source) => verdict::judge_stated(reply, source, context),
        _ => return start,
    };
    match verdict {
        Verdict::Succeeded(admitted) => *evidence = admitted,
        Verdict::Follow(next) => return next,
        Verdict::Other(step) => start.step = step,
    }
    start
}

fn wrong_provider(named: &str, actual: &str) -> Problem {
    let summary = format!("the reply describes an operation of {actual}, not of {named}");
    Problem::new(summary).with_hint(format!(
        "use `lro-watch {actual}` or `lro-watch auto` for this service"
    ))
}
