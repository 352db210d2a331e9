//! The end of a run: which files go, which stay, and whether one must be saved.

use std::mem;
use std::path::PathBuf;

use anyhow::Result;

use super::Store;
use crate::handle::format::Coverage;
use crate::handle::source::Source;
use crate::handle::state_file::StateFile;
use crate::model::outcome::Outcome;
use crate::plan::Plan;
use crate::platform;
use crate::watch::Phase;

/// The files that a run leaves behind.
#[derive(Default)]
pub struct Kept {
    paths: Vec<PathBuf>,
    /// They hold something that `resume` can go on watching.
    pub can_resume: bool,
    /// There is one file, and running the command again with it would finish the batch.
    pub can_rerun: bool,
    /// Why a file is not the one that the user named, is missing, or stays after a success.
    pub warnings: Vec<String>,
}

impl Kept {
    /// The paths as they must be typed in a shell.
    pub fn as_arguments(&self) -> String {
        let paths = self.paths.iter().map(|path| path.to_string_lossy());
        let quoted: Vec<_> = paths.map(|path| platform::quote(&path)).collect();
        quoted.join(" ")
    }

    fn add(&mut self, file: &StateFile) {
        self.paths.push(file.path().to_owned());
        self.warnings.extend(file.move_notice());
    }
}

impl Store {
    /// Removes each state file that is of no more use, and makes sure that there is one for every
    /// operation of which more can be learned.
    pub fn close(&mut self, plan: &Plan, outcomes: &[Outcome]) -> Kept {
        let mut own: Vec<usize> = (0..outcomes.len()).collect();
        own.retain(|index| self.slots[*index].is_some());
        let mut results = Vec::new();
        // Large results are added afterwards, so that a disk without room for them costs no handle.
        if self.file.is_none() && self.needs_a_file(&own, outcomes) {
            results.push(self.save_in_state_folder(plan));
        }
        self.keep_undelivered_results(outcomes);

        let mut kept = Kept::default();
        results.push(self.close_own_file(plan, &own, outcomes, &mut kept));
        for source in mem::take(&mut self.sources) {
            results.push(self.close_source(source, outcomes, &mut kept));
        }
        for error in results.into_iter().filter_map(Result::err) {
            kept.warnings.push(format!("{error:#}"));
        }
        let mut operations = outcomes.iter().zip(&self.progress);
        kept.can_resume = !kept.paths.is_empty()
            && operations.any(|(outcome, progress)| !outcome.is_final() && progress.can_resume());
        kept
    }

    fn close_own_file(
        &mut self,
        plan: &Plan,
        indices: &[usize],
        outcomes: &[Outcome],
        kept: &mut Kept,
    ) -> Result<()> {
        let Some(mut file) = self.file.take() else {
            return Ok(());
        };
        let can_rerun = self.is_batch && self.coverage == Coverage::Whole;
        let is_finished = self.is_finished(indices, can_rerun, outcomes);
        let left_out = self.left_out_warning();
        if is_finished && left_out.is_none() {
            return file.remove();
        }
        // Even after a failed write, the file shows all that has been sent.
        let closed = file.close(|| self.entries(plan).collect());
        kept.add(&file);
        kept.can_rerun = can_rerun && !is_finished;
        if is_finished && let Some(reason) = left_out {
            let path = file.path().display();
            kept.warnings.push(format!("{path} stays, {reason}"));
        }
        closed
    }

    fn close_source(
        &self,
        mut source: Source,
        outcomes: &[Outcome],
        kept: &mut Kept,
    ) -> Result<()> {
        if self.is_finished(&source.indices, source.can_rerun, outcomes) {
            return source.file.remove();
        }
        let closed = source.close();
        kept.add(&source.file);
        closed
    }

    /// Whether a file that holds these operations is of no more use. A batch that can be run again
    /// needs it until every line has succeeded.
    fn is_finished(&self, indices: &[usize], can_rerun: bool, outcomes: &[Outcome]) -> bool {
        indices.iter().all(|&index| {
            if can_rerun {
                outcomes[index] == Outcome::Succeeded
            } else {
                outcomes[index].is_final() || !self.progress[index].phase.has_started()
            }
        })
    }

    /// Says which lines of earlier runs have not succeeded, if any.
    fn left_out_warning(&self) -> Option<String> {
        let mut left_out = self
            .unlisted
            .values()
            .filter(|entry| !matches!(entry.progress.phase, Phase::Succeeded(_)));
        let request = &left_out.next()?.subject.request;
        let others = match left_out.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        Some(format!(
            "because this list leaves out what has not succeeded: {} {}{others}. If that was \
             mended or is not wanted, remove the file; until then, runs with it skip the lines \
             that have succeeded",
            request.method, request.url
        ))
    }

    /// Whether these operations, which are in no file, leave work that a later run must know about.
    fn needs_a_file(&self, indices: &[usize], outcomes: &[Outcome]) -> bool {
        let is_left_undone = |&index: &usize| match outcomes[index] {
            Outcome::Accepted | Outcome::NotCanceled => false,
            // `--max-failures` held it back.
            Outcome::Rejected => self.progress[index].phase == Phase::UNSENT,
            outcome => !outcome.is_final(),
        };
        let is_worth_keeping = |&index: &usize| {
            let progress = &self.progress[index];
            progress.can_resume() || (self.is_batch && progress.phase.has_started())
        };
        indices.iter().any(is_left_undone) && indices.iter().any(is_worth_keeping)
    }
}
