//! The options that a command line gave, as words again.

use std::ffi::{OsStr, OsString};

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

use super::table::Row;

/// One use of an option.
pub struct Given<'a> {
    pub row: &'static Row,
    pub short: Option<char>,
    /// `None` for a flag.
    pub value: Option<&'a OsStr>,
}

impl<'a> Given<'a> {
    /// Each option that was given, once for each of its values, in the order of `options`.
    pub fn all(command: &Command, matches: &'a ArgMatches) -> Vec<Self> {
        let mut given = Vec::new();
        for option in command.get_arguments() {
            let id = option.get_id().as_str();
            if option.is_positional() || matches.value_source(id) != Some(ValueSource::CommandLine)
            {
                continue;
            }
            let row = Row::of(option);
            for value in matches.get_raw(id).unwrap_or_default() {
                given.push(Self {
                    row,
                    short: option.get_short(),
                    value: option.get_action().takes_values().then_some(value),
                });
            }
        }
        given
    }

    pub fn is_same_as(&self, other: &Given) -> bool {
        self.row.name == other.row.name && self.value == other.value
    }

    pub fn to_argument(&self) -> OsString {
        self.row.to_argument(self.value)
    }
}
