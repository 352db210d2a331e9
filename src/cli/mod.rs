//! From arguments to a checked plan. Nothing is sent to a service from here.
//!
//! `options` and `commands` tell clap what to parse, and `table` says where each option applies.
//! `parsed` checks a command against the table, `profiles` fills in what it leaves out, and `task`
//! and `planner` make the plan from it.

mod batch;
mod body;
mod cache;
mod commands;
mod credentials;
mod each;
mod form;
mod given;
mod headers;
mod help;
mod lines;
mod mistakes;
mod options;
mod output_files;
mod parsed;
mod placeholders;
mod planner;
mod precedence;
mod profiles;
mod recipes;
mod resume_options;
mod rules;
mod table;
mod target;
mod task;
mod template;
#[cfg(test)]
mod tests;
mod tls;
mod values;
mod writes;

use std::ffi::OsString;
use std::fmt;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use clap::error::ErrorKind;
use clap::{ArgMatches, Command, FromArgMatches};
use clap_complete::Shell;

pub use self::commands::documented;
use self::options::{Options, OutputOptions};
use self::parsed::Parsed;
use self::planner::Planner;
use self::profiles::Profiles;
use self::table::{COMPLETIONS, LIST, RECIPES};
pub use self::task::Task;
use crate::platform::variable;
use crate::progress::Progress;

/// `--timeout` passed before there was a plan.
#[derive(Debug)]
pub struct DeadlinePassed;

impl fmt::Display for DeadlinePassed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("--timeout passed while the input was being read; nothing was sent")
    }
}

impl std::error::Error for DeadlinePassed {}

/// The arguments, parsed but not yet checked.
pub struct Arguments {
    parser: Command,
    matches: Result<ArgMatches, clap::Error>,
    profiles: Profiles,
    /// `LRO_WATCH_PROFILE`.
    default_profile: Option<String>,
    /// A profile can set the style of progress and the deadline, which are needed before the plan.
    with_profile: Option<Options>,
}

impl Arguments {
    pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Self {
        let arguments = Vec::from_iter(arguments);
        let mut parser = commands::parser();
        let mut matches = parser.try_get_matches_from_mut(&arguments);
        // The parser's own help would list options that the command does not take.
        if matches.as_ref().is_err_and(asks_for_help)
            && let Err(help) = documented().try_get_matches_from(&arguments)
            && asks_for_help(&help)
        {
            matches = Err(help);
        }
        let mut arguments = Self {
            parser,
            matches,
            profiles: Profiles::default(),
            default_profile: variable("LRO_WATCH_PROFILE").map(|name| name.trim().to_owned()),
            with_profile: None,
        };
        arguments.with_profile = arguments.options_with_profile();
        arguments
    }

    /// `None` without a profile. So it is after a mistake, which `into_task` then reports.
    fn options_with_profile(&mut self) -> Option<Options> {
        if !self.options()?.contains_id("profile") && self.default_profile.is_none() {
            return None;
        }
        let command = Parsed::new(&self.parser, self.matches.as_ref().ok()?, &[]).ok()?;
        let command = command.with_profile(&mut self.profiles, self.default_profile.as_deref());
        Some(command.ok()?.options)
    }

    /// The options of the command, if it was parsed and takes any.
    fn options(&self) -> Option<&ArgMatches> {
        match self.matches.as_ref().ok()?.subcommand()? {
            (COMPLETIONS | LIST | RECIPES, _) => None,
            (_, options) => Some(options),
        }
    }

    /// The style of progress, and whether to be verbose.
    pub fn display(&self) -> (Progress, bool) {
        let output = match (&self.with_profile, self.options()) {
            (Some(options), _) => Some(options.output.clone()),
            (None, Some(matches)) => OutputOptions::from_arg_matches(matches).ok(),
            (None, None) => None,
        };
        match output {
            Some(output) if output.quiet => (Progress::None, output.verbose),
            Some(output) => (output.progress.unwrap_or_default(), output.verbose),
            None => (Progress::Auto, false),
        }
    }

    fn timeout(&self) -> Option<Duration> {
        match &self.with_profile {
            Some(options) => options.waiting.timeout,
            None => self.options()?.get_one("timeout").copied(),
        }
    }

    /// `epoch` is when the run began, from which `--timeout` counts.
    pub fn into_task(mut self, epoch: Instant) -> Result<Task> {
        let timeout = self.timeout();
        let matches = match self.matches {
            Ok(matches) => matches,
            Err(error) if asks_for_help(&error) => return Ok(Task::Show(error)),
            Err(error) => bail!(mistakes::explain(error)),
        };
        if let Some(completions) = matches.subcommand_matches(COMPLETIONS)
            && let Some(shell) = completions.get_one::<Shell>("shell")
        {
            return Ok(Task::Print(commands::completion_script(*shell)));
        }

        if let Some(command) = matches.subcommand_matches(RECIPES) {
            let text = match command.get_one::<String>("name") {
                Some(name) => recipes::text(name)?,
                None => recipes::list()?,
            };
            return Ok(Task::Print(text.into_bytes()));
        }

        if let Some(list) = matches.subcommand_matches(LIST)
            && let Some(format) = list.get_one("output")
        {
            return Ok(Task::List(*format));
        }

        let mut planner = Planner::new()?;
        let deadline = planner.deadline(timeout);
        let mut make_task = move || {
            let command = Parsed::new(&self.parser, &matches, &[])?
                .with_profile(&mut self.profiles, self.default_profile.as_deref())?;
            task::from_command(&command, &mut planner)
        };
        match deadline {
            Some(deadline) => within(deadline.saturating_sub(epoch.elapsed()), make_task),
            None => make_task(),
        }
    }
}

fn asks_for_help(error: &clap::Error) -> bool {
    !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
}

/// Plans on another thread, because standard input, a prompt or `az` may never answer.
fn within(
    time_left: Duration,
    make_task: impl FnOnce() -> Result<Task> + Send + 'static,
) -> Result<Task> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        // After the deadline nobody is listening.
        let _ = sender.send(make_task());
    })?;
    receiver
        .recv_timeout(time_left)
        .map_err(|_| DeadlinePassed)?
}
