//! Recipes: one service's way of reporting its work, as data.
//!
//! A recipe comes from a TOML file (`format`) or from options (`options`), and one engine
//! (`tracker`) follows both. `find` picks those that are for a request, and `sequel` begins those
//! that go on from a success.

mod built_in;
mod chosen;
mod expr;
mod find;
mod format;
mod options;
mod pattern;
mod read;
mod run_check;
mod sequel;
mod slip;
mod template;
#[cfg(test)]
mod tests;
mod tracker;
mod when;

use std::sync::Arc;

pub use self::built_in::{BUILT_IN, BuiltIn};
pub use self::chosen::{Chosen, Origin};
pub use self::expr::{Expr, Notes};
pub use self::find::{Candidate, Recipes, why_not_found};
pub use self::format::{Recipe, Stage, check_header_name};
pub use self::options::{Goal, Rule};
pub use self::run_check::{Proof, RunCheck};
pub use self::sequel::Sequel;
pub use self::template::{BodyTemplate, Template};
pub use self::tracker::RecipeTracker;
pub use self::when::When;
use super::{Context, Start, Step, http};
use crate::model::call::Method;
use crate::model::payload::Flaw;
use crate::model::reply::Reply;

/// Lets a condition, a rule or a recipe take the first reply from its provider, and notes what is
/// to come after a success. `by_provider` is what `provider` made of the reply.
pub(super) fn take_over(
    provider: &str,
    by_provider: Start,
    reply: &Reply,
    context: Context,
) -> (Start, Sequel) {
    let mut sequel = Sequel::default();
    if let Some(recipe) = context.condition {
        let condition = Chosen::condition(recipe.clone(), reply, context);
        let is_plain_get = context.request.method.is_read() && !context.asks_for_a_job;
        if is_plain_get || !reply.is_2xx() {
            return (tracker::begin(condition, reply, None, context), sequel);
        }
        sequel.condition = Some(condition);
    }
    if follows_the_rule(provider, &by_provider, reply, context) {
        let recipe = Arc::new(context.rules.rule.recipe());
        let chosen = Chosen::new(recipe, Origin::Rule, Notes::new(), reply, context);
        let default_link = match &by_provider.tracker {
            _ if context.request.method == Method::Get => Some(context.request.url.clone()),
            Some(tracker) => Some(tracker.poll(context).link),
            None => None,
        };
        return (tracker::begin(chosen, reply, default_link, context), sequel);
    }
    // A sign-in page has started nothing, whatever the URL was.
    if reply.flaw.is_some_and(|flaw| flaw != Flaw::CutShort) {
        return (by_provider, sequel);
    }
    let found = find::find(reply, context);
    match found.now {
        Some(chosen) => {
            let recipe = Some(chosen.recipe.name.clone());
            let start = tracker::begin(chosen, reply, None, context);
            let has_failed = matches!(by_provider.step, Step::Failed(_) | Step::Canceled(_));
            if has_failed && start.tracker.is_none() {
                return (by_provider, sequel);
            }
            (Start { recipe, ..start }, sequel)
        }
        None => {
            sequel.candidates = found.later;
            (by_provider, sequel)
        }
    }
}

fn follows_the_rule(provider: &str, by_provider: &Start, reply: &Reply, context: Context) -> bool {
    let rule = &context.rules.rule;
    // Whoever gives an unknown API any part of a rule says that its Location is a job's.
    let only_location_is_left = *rule != Rule::default()
        && provider == http::PROVIDER.name
        && by_provider.tracker.is_none()
        && reply.link("location").is_some();
    rule.says_how_to_poll() || only_location_is_left
}
