//! Finding the fields of a reply that may hold an operation's state.

use std::fmt;

use serde_json::Value;

use super::Context;
use super::status::State;
use super::words::{Meaning, essence};
use crate::model::json;
use crate::model::reply::Reply;

const NAMES: [&str; 5] = [
    "status",
    "state",
    "phase",
    "runtimeStatus",
    "provisioningState",
];

/// A member with one of [`NAMES`], at the top of the body or one object down.
pub struct StateField<'a> {
    parent: Option<&'a str>,
    name: &'a str,
    word: String,
    pub number: Option<f64>,
    pub meaning: Meaning,
    /// The meaning comes from `--success`, `--failure` or `--canceled`.
    pub is_own_word: bool,
}

impl StateField<'_> {
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub fn is_at_top(&self) -> bool {
        self.parent.is_none()
    }

    pub fn says_deleting(&self) -> bool {
        matches!(essence(&self.word).as_str(), "deleting" | "terminating")
    }

    pub fn says_deleted(&self) -> bool {
        essence(&self.word) == "deleted"
    }

    pub fn state(&self) -> State<'_> {
        State {
            word: &self.word,
            meaning: self.meaning,
        }
    }

    /// Whether the request's own body put this word in this field.
    fn is_echo_of(&self, request_body: &Value) -> bool {
        let parent = self
            .parent
            .map_or(request_body, |key| json::get(request_body, key));
        let sent = json::scalar(json::get(parent, self.name));
        sent.is_some_and(|word| word.eq_ignore_ascii_case(&self.word))
    }
}

/// Such as `properties.status is Queued`.
impl fmt::Display for StateField<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(parent) = self.parent {
            write!(f, "{parent}.")?;
        }
        write!(f, "{} is {}", self.name, self.word)
    }
}

/// The reply's state fields, those at the top first. One that only echoes the request is left out.
pub fn all_in<'a>(reply: &'a Reply, context: Context) -> Vec<StateField<'a>> {
    let body = reply.outline();
    let mut fields = fields_of(None, body, context);
    for (key, value) in body.as_object().into_iter().flatten() {
        fields.extend(fields_of(Some(key), value, context));
    }
    if !fields.is_empty()
        && let Some(text) = context.json_body
    {
        let request_body = json::outline(text, 2);
        fields.retain(|field| !field.is_echo_of(&request_body));
    }
    fields
}

pub fn is_state_name(name: &str) -> bool {
    NAMES.iter().any(|known| name.eq_ignore_ascii_case(known))
}

fn fields_of<'a>(
    parent: Option<&'a str>,
    object: &'a Value,
    context: Context,
) -> Vec<StateField<'a>> {
    let words = &context.rules.words;
    let mut fields = Vec::new();
    for (name, value) in object.as_object().into_iter().flatten() {
        if is_state_name(name)
            && let Some(word) = json::scalar(value)
        {
            fields.push(StateField {
                parent,
                name,
                number: value.as_f64(),
                meaning: words.meaning(&word),
                is_own_word: words.own_meaning(&word).is_some(),
                word,
            });
        }
    }
    fields
}
