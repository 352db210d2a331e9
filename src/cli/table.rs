//! Where each option applies, and what becomes of it. `options` says how it is parsed.
//!
//! A new option needs a field there and a row here. A test holds the two together. It can then be
//! a key of a profile too, unless `NOT_IN_PROFILES` lists it.

use std::ffi::{OsStr, OsString};

use clap::{Arg, Command};

use self::CommandKind::{Batch, Provider, Resume};
use self::Providers::{Any, Only};
use self::Resuming::{Dropped, Repeated, Stored};
use self::Scope::{Line, Run};
use self::Shown::{Expression, HeaderName, Hidden, Origin, Plain, ProgramName, UserName};
use crate::provider::AUTO;

pub const RESUME: &str = "resume";
pub const CANCEL: &str = "cancel";
pub const BATCH: &str = "batch";
pub const LIST: &str = "list";
pub const RECIPES: &str = "recipes";
pub const COMPLETIONS: &str = "completions";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CommandKind {
    /// `azure`, `auto` and the like, which send one request. So does each line of a batch.
    Provider,
    Batch,
    /// `resume` and `cancel`, which go on from handles.
    Resume,
    /// It prints something, and takes none of these options.
    Printing,
}

impl CommandKind {
    pub fn of(command: &str) -> Self {
        match command {
            BATCH => Self::Batch,
            RESUME | CANCEL => Self::Resume,
            COMPLETIONS | LIST | RECIPES => Self::Printing,
            _ => Self::Provider,
        }
    }
}

/// Which providers' commands take an option. `auto` takes those of every provider.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Providers {
    Any,
    Only(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// It holds for the whole run, so a line of a batch cannot have it.
    Run,
    /// A line of a batch may have its own. On the batch command it is a default for the lines.
    Line,
}

/// How an option gets from the first command to `resume`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resuming {
    /// It must be given again, so the resume command that we print has it.
    Repeated,
    /// The handle has it.
    Stored,
    /// It has done its work, or has become a part of the tracker.
    Dropped,
}

/// How much of an option's value may be shown. All but `Plain` may hold a secret.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shown {
    Plain,
    Hidden,
    /// The name in `NAME:PASSWORD`.
    UserName,
    /// The name in `Name: value`.
    HeaderName,
    /// A command that is just a program's name. Any other is hidden whole.
    ProgramName,
    /// A URL's scheme, host and port.
    Origin,
    /// JMESPath, unless it holds something like a token.
    Expression,
}

#[derive(Debug)]
pub struct Row {
    /// The option's long name, without the dashes.
    pub name: &'static str,
    pub providers: Providers,
    pub commands: &'static [CommandKind],
    pub scope: Scope,
    pub resuming: Resuming,
    pub shown: Shown,
}

const AZURE: Providers = Only("azure");
const ONTAP: Providers = Only("ontap");
const REDFISH: Providers = Only("redfish");

/// The commands that follow an operation.
const WATCHING: &[CommandKind] = &[Provider, Batch, Resume];
/// The commands that start one.
const STARTING: &[CommandKind] = &[Provider, Batch];

#[rustfmt::skip]
pub static OPTIONS: &[Row] = &[
    //  name               providers  commands     scope  resuming  shown
    row("body",            Any,       STARTING,    Line,  Dropped,  Hidden),
    row("header",          Any,       WATCHING,    Line,  Repeated, HeaderName),
    row("form",            Any,       STARTING,    Line,  Dropped,  Hidden),
    row("endpoint",        Any,       STARTING,    Line,  Dropped,  Hidden),
    row("profile",         Any,       WATCHING,    Line,  Repeated, Plain),
    row("dry-run",         Any,       STARTING,    Run,   Dropped,  Plain),

    row("api-version",     AZURE,     STARTING,    Line,  Dropped,  Plain),
    row("subscription",    AZURE,     STARTING,    Line,  Dropped,  Plain),
    row("cloud",           AZURE,     WATCHING,    Line,  Repeated, Plain),
    row("auth",            AZURE,     WATCHING,    Line,  Repeated, Plain),
    row("scope",           AZURE,     WATCHING,    Line,  Repeated, Plain),
    row("resource",        AZURE,     WATCHING,    Line,  Repeated, Plain),
    row("final-state-via", AZURE,     WATCHING,    Line,  Stored,   Plain),

    row("template",        AZURE,     STARTING,    Line,  Dropped,  Hidden),
    row("parameters",      AZURE,     STARTING,    Line,  Dropped,  Hidden),
    row("location",        AZURE,     STARTING,    Line,  Dropped,  Plain),

    row("poll-timeout",    ONTAP,     WATCHING,    Line,  Stored,   Plain),

    row("session",         REDFISH,   WATCHING,    Line,  Repeated, Plain),

    row("recipe",          Any,       STARTING,    Line,  Dropped,  Plain),
    row("poll",            Any,       STARTING,    Line,  Stored,   Hidden),
    row("poll-method",     Any,       WATCHING,    Line,  Stored,   Plain),
    row("poll-header",     Any,       STARTING,    Line,  Stored,   HeaderName),
    row("poll-body",       Any,       STARTING,    Line,  Stored,   Hidden),
    row("state",           Any,       WATCHING,    Line,  Stored,   Plain),
    row("error",           Any,       WATCHING,    Line,  Stored,   Plain),
    row("percent",         Any,       WATCHING,    Line,  Stored,   Plain),
    row("result",          Any,       WATCHING,    Line,  Stored,   Hidden),

    row("until",           Any,       STARTING,    Line,  Dropped,  Plain),
    row("fail-if",         Any,       STARTING,    Line,  Dropped,  Plain),
    row("until-exists",    Any,       STARTING,    Line,  Dropped,  Plain),
    row("until-gone",      Any,       STARTING,    Line,  Dropped,  Plain),
    row("until-url",       Any,       STARTING,    Line,  Dropped,  Hidden),

    row("timeout",         Any,       WATCHING,    Line,  Dropped,  Plain),
    row("interval",        Any,       WATCHING,    Line,  Repeated, Plain),
    row("retry-for",       Any,       WATCHING,    Line,  Repeated, Plain),
    row("retry-on",        Any,       STARTING,    Line,  Dropped,  Plain),
    row("request-timeout", Any,       WATCHING,    Line,  Repeated, Plain),
    row("resend",          Any,       STARTING,    Line,  Dropped,  Plain),
    row("cancel-on",       Any,       WATCHING,    Line,  Repeated, Plain),
    row("allow-sync",      Any,       WATCHING,    Line,  Stored,   Plain),
    row("success",         Any,       WATCHING,    Line,  Stored,   Plain),
    row("failure",         Any,       WATCHING,    Line,  Stored,   Plain),
    row("canceled",        Any,       WATCHING,    Line,  Stored,   Plain),

    row("query",           Any,       WATCHING,    Line,  Repeated, Expression),
    row("output",          Any,       WATCHING,    Line,  Repeated, Plain),
    row("output-file",     Any,       WATCHING,    Line,  Repeated, Plain),
    row("max-pages",       Any,       WATCHING,    Line,  Repeated, Plain),
    row("progress",        Any,       WATCHING,    Run,   Repeated, Plain),
    row("quiet",           Any,       WATCHING,    Run,   Repeated, Plain),
    row("verbose",         Any,       WATCHING,    Run,   Repeated, Plain),

    row("user",            Any,       WATCHING,    Line,  Repeated, UserName),
    row("password-command", Any,      WATCHING,    Line,  Repeated, ProgramName),
    row("token-command",   Any,       WATCHING,    Line,  Repeated, ProgramName),
    row("trust-origin",    Any,       WATCHING,    Line,  Repeated, Origin),
    row("cacert",          Any,       WATCHING,    Line,  Repeated, Plain),
    row("pin",             Any,       WATCHING,    Line,  Repeated, Plain),
    row("cert",            Any,       WATCHING,    Line,  Repeated, Plain),
    row("key",             Any,       WATCHING,    Line,  Repeated, Plain),
    row("insecure",        Any,       WATCHING,    Line,  Repeated, Plain),

    row("no-wait",         Any,       STARTING,    Run,   Dropped,  Plain),
    row("state-file",      Any,       STARTING,    Run,   Dropped,  Plain),
    row("each",            Any,       &[Provider], Run,   Dropped,  Plain),
    row("parallel",        Any,       WATCHING,    Run,   Repeated, Plain),
    row("max-failures",    Any,       STARTING,    Run,   Dropped,  Plain),
];

/// Of most options the last value wins. To drop a value of these would lose data or work, or trust
/// another server, so a second is refused. They are parsed as lists, in order to be counted.
pub const GIVEN_ONCE: [&str; 3] = ["body", "pin", "each"];

/// Options that a profile may not hold, and why.
#[rustfmt::skip]
pub const NOT_IN_PROFILES: &[(&[&str], &str)] = &[
    (&["body", "form", "template", "parameters", "location"], "it belongs to one request"),
    (&["until", "fail-if", "until-exists", "until-gone", "until-url"], "it is about one resource"),
    (&["each", "max-failures"], "it belongs to one list of requests"),
    (&["state-file", "output-file"], "every run would use the same file"),
    (&["dry-run", "no-wait"], "every run would exit 0 without a finished operation"),
    (&["resend"], "any POST or PATCH could then be carried out twice"),
    (&["cancel-on"], "a run that only watches could then cancel somebody's work"),
    (&["max-pages"], "every long list would be cut short"),
    (&["profile"], "profiles do not build on each other"),
];

/// Options that weaken a check. A profile may hold them only for the origin of its endpoint.
pub const NEED_AN_ENDPOINT: [&str; 2] = ["insecure", "allow-sync"];

/// An option of one way on the command line sets aside the defaults of the other ways.
pub const WAYS_TO_SIGN_IN: &[&[&str]] = &[
    &["user", "password-command", "session"],
    &["token-command"],
    &["auth", "scope", "resource"],
];

const POLL_RULE: &[&str] = &["poll", "poll-method", "poll-header", "poll-body", "state"];

/// Any of the first options on the command line sets aside the second ones as defaults, which
/// would outrank it or not fit it. Those that conflict in `options` need no entry.
pub const DISPLACES: &[(&[&str], &[&str])] = &[
    (&["cacert"], &["pin", "insecure"]),
    (&["cert"], &["key"]),
    (&["recipe"], POLL_RULE),
    (POLL_RULE, &["recipe"]),
];

const fn row(
    name: &'static str,
    providers: Providers,
    commands: &'static [CommandKind],
    scope: Scope,
    resuming: Resuming,
    shown: Shown,
) -> Row {
    Row {
        name,
        providers,
        commands,
        scope,
        resuming,
        shown,
    }
}

/// Why a command does not take an option.
pub enum Refusal {
    OtherCommands,
    OtherProvider(&'static str),
}

impl Row {
    pub fn named(name: &str) -> Option<&'static Self> {
        OPTIONS.iter().find(|row| row.name == name)
    }

    /// The row of one of the options in `options`.
    pub fn of(option: &Arg) -> &'static Self {
        let row = option.get_long().and_then(Self::named);
        row.expect("every option has a row in the table")
    }

    /// This row's option, in a command that has them all.
    pub fn option_in<'a>(&self, command: &'a Command) -> &'a Arg {
        let mut options = command.get_arguments();
        let option = options.find(|option| option.get_long() == Some(self.name));
        option.expect("every row has an option")
    }

    /// `--name` or `--name=value`. This holds any secret, and is for the parser alone.
    pub fn to_argument(&self, value: Option<&OsStr>) -> OsString {
        let mut argument = OsString::from(format!("--{}", self.name));
        if let Some(value) = value {
            argument.push("=");
            argument.push(value);
        }
        argument
    }

    pub fn refusal(&self, command: &str) -> Option<Refusal> {
        let kind = CommandKind::of(command);
        if !self.commands.contains(&kind) {
            return Some(Refusal::OtherCommands);
        }
        // A batch or a handle may hold operations of any provider.
        if kind != Provider || command == AUTO {
            return None;
        }
        match self.providers {
            Only(provider) if provider != command => Some(Refusal::OtherProvider(provider)),
            _ => None,
        }
    }

    pub fn is_taken_by(&self, command: &str) -> bool {
        self.refusal(command).is_none()
    }
}

#[cfg(test)]
mod tests {
    use clap::Args;

    use super::*;
    use crate::cli::options::Options;
    use crate::provider::PROVIDERS;

    #[test]
    fn every_option_has_exactly_one_row_and_no_row_is_stale() {
        let command = Options::augment_args(Command::new(""));
        let options: Vec<_> = command.get_arguments().map(Arg::get_long).collect();
        let rows: Vec<_> = OPTIONS.iter().map(|row| Some(row.name)).collect();
        assert_eq!(rows, options);
    }

    #[test]
    fn the_lists_for_profiles_name_real_options() {
        let mut lists = vec![&NEED_AN_ENDPOINT[..]];
        lists.extend(WAYS_TO_SIGN_IN);
        lists.extend(NOT_IN_PROFILES.iter().map(|(names, _)| names));
        lists.extend(DISPLACES.iter().flat_map(|(these, those)| [these, those]));
        for name in lists.concat() {
            assert!(Row::named(name).is_some(), "{name}");
        }
    }

    #[test]
    fn rows_name_real_providers_and_resume_takes_what_is_repeated() {
        for row in OPTIONS {
            if let Only(name) = row.providers {
                assert!(PROVIDERS.iter().any(|known| known.name == name), "{row:?}");
            }
            if row.resuming == Repeated {
                assert!(row.is_taken_by(RESUME), "{row:?}");
            }
        }
    }
}
