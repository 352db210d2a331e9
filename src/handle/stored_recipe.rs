//! A recipe under way, as a file holds it. See `stored`.
//!
//! The recipe itself is stored whole, with the keys of its TOML file, so a handle goes on in the
//! same way after that file has changed or gone.

use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::stored::{Payload, is_default};
use super::stored_tracker::Location;
use crate::model::call::{self, Method};
use crate::model::link::Link;
use crate::provider::Poll;
use crate::provider::recipe::{self, Notes, Proof, Recipe, RunCheck, Stage, When};

#[derive(PartialEq, Serialize, Deserialize)]
pub struct RecipeTracker {
    chosen: Chosen,
    stage: usize,
    location: Location,
    #[serde(default, skip_serializing_if = "is_default")]
    extras: Option<Extras>,
    #[serde(default, skip_serializing_if = "is_default")]
    run_id: Option<String>,
    /// Present until the URL is known to have moved on from the run before this one.
    #[serde(default, skip_serializing_if = "is_default")]
    earlier_run: Option<EarlierRun>,
    #[serde(default, skip_serializing_if = "is_default")]
    cancel: Option<Cancel>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct EarlierRun {
    /// `None` before the first poll.
    started: Option<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Extras {
    headers: Vec<(String, String)>,
    body: Option<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Cancel {
    method: Method,
    link: Link,
    extras: Option<Extras>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Chosen {
    origin: Origin,
    recipe: Recipe,
    #[serde(default, skip_serializing_if = "is_default")]
    notes: Notes,
    #[serde(default, skip_serializing_if = "is_default")]
    first_reply: Option<Payload>,
    #[serde(default, skip_serializing_if = "is_default")]
    answered_at: Option<u64>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Origin {
    /// With the recipe's name.
    File(String),
    Rule,
    Condition,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Sequel {
    candidates: Vec<Candidate>,
    condition: Option<Chosen>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Candidate {
    chosen: Chosen,
    when: When,
}

impl RecipeTracker {
    /// A rule whose options, which are stored beside it, say all but where to poll.
    pub fn of_rule(location: Location) -> Self {
        Self {
            chosen: Chosen {
                origin: Origin::Rule,
                recipe: Recipe::of_one_stage(Stage::default()),
                notes: Notes::new(),
                first_reply: None,
                answered_at: None,
            },
            stage: 0,
            location,
            extras: None,
            run_id: None,
            earlier_run: None,
            cancel: None,
        }
    }

    pub fn store(tracker: recipe::RecipeTracker) -> Self {
        Self {
            chosen: Chosen::store(tracker.chosen),
            stage: tracker.stage,
            location: Location::store(tracker.location),
            extras: tracker.extras.map(Extras::store),
            run_id: tracker.run.id,
            earlier_run: match tracker.run.proof {
                Proof::Given => None,
                Proof::Needed => Some(EarlierRun { started: None }),
                Proof::NeededAfter(started) => Some(EarlierRun {
                    started: Some(started),
                }),
            },
            cancel: tracker.cancel.map(|cancel| Cancel {
                method: cancel.method,
                link: cancel.link,
                extras: cancel.extras.map(Extras::store),
            }),
        }
    }

    pub fn load(self) -> Result<recipe::RecipeTracker> {
        ensure!(
            self.stage < self.chosen.recipe.stages.len(),
            "its recipe has no such stage"
        );
        let proof = match self.earlier_run {
            None => Proof::Given,
            Some(earlier) => earlier.started.map_or(Proof::Needed, Proof::NeededAfter),
        };
        Ok(recipe::RecipeTracker {
            chosen: self.chosen.load()?,
            stage: self.stage,
            location: self.location.load(),
            extras: self.extras.map(Extras::load),
            run: RunCheck {
                id: self.run_id,
                proof,
                has_looked: false,
            },
            cancel: self.cancel.map(|cancel| Poll {
                method: cancel.method,
                extras: cancel.extras.map(Extras::load),
                ..Poll::get(&cancel.link)
            }),
        })
    }
}

impl Extras {
    fn store(extras: Arc<call::Extras>) -> Self {
        let extras = Arc::unwrap_or_clone(extras);
        Self {
            headers: extras.headers,
            body: extras.json_body,
        }
    }

    fn load(self) -> Arc<call::Extras> {
        Arc::new(call::Extras {
            headers: self.headers,
            json_body: self.body,
        })
    }
}

impl Chosen {
    fn store(chosen: recipe::Chosen) -> Self {
        Self {
            origin: match chosen.origin {
                recipe::Origin::File => Origin::File(chosen.recipe.name.clone()),
                recipe::Origin::Rule => Origin::Rule,
                recipe::Origin::Condition => Origin::Condition,
            },
            recipe: Arc::unwrap_or_clone(chosen.recipe),
            notes: chosen.notes,
            first_reply: chosen.first_reply.as_ref().map(Payload::store),
            answered_at: chosen.answered_at,
        }
    }

    fn load(mut self) -> Result<recipe::Chosen> {
        let origin = match self.origin {
            Origin::File(name) => {
                self.recipe.name = name;
                recipe::Origin::File
            }
            Origin::Rule => recipe::Origin::Rule,
            Origin::Condition => recipe::Origin::Condition,
        };
        Ok(recipe::Chosen {
            recipe: Arc::new(self.recipe),
            origin,
            notes: self.notes,
            first_reply: self.first_reply.map(Payload::load).transpose()?,
            answered_at: self.answered_at,
        })
    }
}

impl Sequel {
    pub fn store(sequel: recipe::Sequel) -> Self {
        let store_candidate = |candidate: recipe::Candidate| Candidate {
            chosen: Chosen::store(candidate.chosen),
            when: candidate.when,
        };
        Self {
            candidates: sequel.candidates.into_iter().map(store_candidate).collect(),
            condition: sequel.condition.map(Chosen::store),
        }
    }

    pub fn load(self) -> Result<recipe::Sequel> {
        let mut candidates = Vec::new();
        for Candidate { chosen, when } in self.candidates {
            let chosen = chosen.load()?;
            candidates.push(recipe::Candidate { chosen, when });
        }
        let condition = self.condition.map(Chosen::load).transpose()?;
        let has_a_stage = |condition: &recipe::Chosen| !condition.recipe.stages.is_empty();
        ensure!(
            condition.as_ref().is_none_or(has_a_stage),
            "its condition is empty"
        );
        Ok(recipe::Sequel {
            candidates,
            condition,
        })
    }
}
