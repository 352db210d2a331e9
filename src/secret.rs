//! Credentials. Each one is remembered, so that it is hidden even when a service echoes it.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};

/// Shorter values turn up in ordinary words, and hiding those would spell the secret out.
const SHORTEST_HIDDEN: usize = 6;

static KNOWN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Secret(String);

impl Secret {
    pub fn new(value: impl Into<String>) -> Self {
        let value = value.into();
        remember(&value);
        Self(value)
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("***")
    }
}

pub fn remember(value: &str) {
    if value.len() >= SHORTEST_HIDDEN {
        KNOWN.lock().unwrap_or_else(PoisonError::into_inner).insert(value.to_owned());
    }
}

/// Remembers a query's value in both of its spellings.
pub fn remember_encoded(value: &str) {
    remember(value);
    remember(&percent_encoding::percent_decode_str(value).decode_utf8_lossy());
}

/// Whether a field or parameter of this name is likely to hold a credential.
pub fn is_named_like_one(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name == "code"
        || ["password", "passphrase", "secret", "token", "key", "sig", "signature", "connectionstring"]
            .iter()
            .any(|word| name.ends_with(word))
}

/// The text with every remembered secret replaced.
pub fn hide(text: &str) -> String {
    let known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let mut present: Vec<_> = known.iter().filter(|secret| text.contains(secret.as_str())).collect();
    // Longest first, or a secret that holds another would be left in pieces.
    present.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    present.into_iter().fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
}
