//! Profiles: named defaults for options, kept in the user's config file.
//!
//! A profile's keys become arguments, which go through the same parser as a command line. `file`
//! reads the config file, and `keys` checks each key against the table of options.

mod file;
mod keys;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ffi::OsString;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, Command, FromArgMatches};

use self::file::ConfigFile;
use super::cache::cached;
use super::given::Given;
use super::options::Options;
use super::table::{CommandKind, Resuming, Row};
use super::{mistakes, precedence};
use crate::model::link::Link;

/// The value of `--profile` that turns `LRO_WATCH_PROFILE` off.
pub const NO_PROFILE: &str = "none";

/// One use of an option in a profile.
struct Setting {
    row: &'static Row,
    /// `None` for a flag.
    value: Option<OsString>,
}

impl Setting {
    fn to_argument(&self) -> OsString {
        self.row.to_argument(self.value.as_deref())
    }
}

struct Profile {
    /// The origin of its endpoint.
    origin: Option<String>,
    /// These stay apart from the settings, because `-H` replaces them name by name.
    headers: Vec<String>,
    settings: Vec<Setting>,
}

impl Profile {
    fn setting(&self, name: &str) -> Option<&Setting> {
        self.settings.iter().find(|it| it.row.name == name)
    }
}

/// The profile that a command's options were completed from.
#[derive(Clone)]
pub struct ProfileInUse {
    pub name: String,
    profile: Arc<Profile>,
    /// The options whose values are the profile's.
    supplied: Vec<&'static str>,
    /// The command line chose a way to sign in.
    pub yields_sign_in: bool,
}

impl ProfileInUse {
    pub fn supplies(&self, option: &str) -> bool {
        self.supplied.contains(&option)
    }

    pub fn headers(&self) -> &[String] {
        &self.profile.headers
    }

    pub fn has_endpoint_at(&self, url: &Link) -> bool {
        self.profile.origin.as_deref() == Some(url.origin())
    }

    /// `has_user` says that the URL had a `NAME:PASSWORD` before its host.
    pub fn check_url(&self, url: &Link, has_user: bool) -> Result<()> {
        let name = &self.name;
        if let Some(origin) = &self.profile.origin {
            ensure!(
                url.origin() == origin,
                "the profile {name} is for {origin} alone, and this request is for {}; name \
                 another profile, or give --profile {NO_PROFILE}; resume and cancel take several, \
                 as in --profile a,b",
                url.origin()
            );
        }
        ensure!(
            !(has_user && self.supplies("user")),
            "the URL names a user, and so does the profile {name}; choose one with -u"
        );
        Ok(())
    }
}

/// Reads the config file once, and only if a profile is asked for.
#[derive(Default)]
pub struct Profiles {
    file: Option<ConfigFile>,
    parser: Option<Command>,
    loaded: HashMap<String, Arc<Profile>>,
}

impl Profiles {
    /// The options of `command`: those that were `given`, and the rest from the profile.
    pub fn complete(&mut self, name: &str, command: &str, given: &[Given]) -> Result<Options> {
        let parser = self.parser.get_or_insert_with(options_parser);
        let profile = cached(&mut self.loaded, name.to_owned(), || {
            let file = match &mut self.file {
                Some(file) => file,
                unread => unread.insert(ConfigFile::read()?),
            };
            file.profile(name, parser).map(Arc::new)
        })?;

        let user = profile.setting("user").and_then(|it| it.value.as_deref());
        let mut arguments = Vec::new();
        let mut supplied = Vec::new();
        for setting in &profile.settings {
            let row = setting.row;
            if applies_to(row, command) && !precedence::is_outranked(parser, row, user, given) {
                arguments.push(setting.to_argument());
                supplied.push(row.name);
            }
        }
        arguments.extend(given.iter().map(Given::to_argument));

        let matches = parser
            .try_get_matches_from_mut(arguments)
            .map_err(|error| anyhow!(mistakes::explain_briefly(error)))
            .with_context(|| format!("with the options of the profile {name}"))?;
        let mut options = Options::from_arg_matches(&matches)?;
        options.profile = Some(ProfileInUse {
            name: name.to_owned(),
            profile,
            supplied,
            yields_sign_in: precedence::chooses_sign_in(given),
        });
        Ok(options)
    }
}

/// Takes every option, and no command or other argument.
fn options_parser() -> Command {
    let command = Command::new("lro-watch")
        .no_binary_name(true)
        .disable_help_flag(true)
        .args_override_self(true);
    let mut command = Options::augment_args(command);
    command.build();
    command
}

/// One profile serves every command, so what a command does not take is passed over.
fn applies_to(row: &Row, command: &str) -> bool {
    // The handle has the value that the first command used, which may have outranked the profile.
    let is_in_the_handle =
        CommandKind::of(command) == CommandKind::Resume && row.resuming == Resuming::Stored;
    row.is_taken_by(command) && !is_in_the_handle
}
