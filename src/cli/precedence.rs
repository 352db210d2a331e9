//! Which defaults, a profile's or a batch command's, yield to the options of a command or a line.

use std::ffi::OsStr;

use clap::Command;

use super::given::Given;
use super::table::{DISPLACES, Row, WAYS_TO_SIGN_IN};

/// Whether the `given` options take the place of a `default`. `default_user` is the `-u` among the
/// defaults, whose password must not go out under another name.
pub fn is_outranked(
    parser: &Command,
    default: &Row,
    default_user: Option<&OsStr>,
    given: &[Given],
) -> bool {
    given.iter().any(|it| displaces(parser, it.row, default))
        || (default.name == "password-command" && names_another_user(given, default_user))
}

pub fn chooses_sign_in(given: &[Given]) -> bool {
    given.iter().any(|it| way_to_sign_in(it.row).is_some())
}

/// Whether `-u` names somebody else, or brings a password of its own.
fn names_another_user(given: &[Given], default_user: Option<&OsStr>) -> bool {
    let Some(user) = given.iter().find(|it| it.row.name == "user") else {
        return false;
    };
    let user = user.value.unwrap_or_default();
    user.to_string_lossy().contains(':') || default_user.is_some_and(|default| default != user)
}

fn displaces(parser: &Command, given: &Row, default: &Row) -> bool {
    let is_listed = DISPLACES
        .iter()
        .any(|(these, those)| these.contains(&given.name) && those.contains(&default.name));
    let signs_in_another_way = match (way_to_sign_in(given), way_to_sign_in(default)) {
        (Some(given), Some(default)) => given != default,
        _ => false,
    };
    given.name == default.name
        || is_listed
        || signs_in_another_way
        || conflicts_with(parser, given, default)
        || conflicts_with(parser, default, given)
}

fn way_to_sign_in(row: &Row) -> Option<usize> {
    WAYS_TO_SIGN_IN
        .iter()
        .position(|way| way.contains(&row.name))
}

/// clap records a conflict on one of the two options only.
fn conflicts_with(parser: &Command, one: &Row, other: &Row) -> bool {
    parser
        .get_arg_conflicts_with(one.option_in(parser))
        .iter()
        .any(|option| option.get_long() == Some(other.name))
}
