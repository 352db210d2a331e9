//! A run's progress: in memory, in its state file if it has one, and saved at the end if needed.

mod open;
mod results;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::Duration;
use std::{io, mem};

use anyhow::{Context, Result};
use aws_lc_rs::digest::{SHA256, digest};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::entry::{Entry, Progress, Subject};
use super::file::OwnedFile;
use super::format::Coverage;
use super::journal::{self, Header};
use super::resumed::Source;
use super::state_file::StateFile;
use super::{printed, state_folder, stored};
use crate::model::outcome::Outcome;
use crate::plan::Plan;
use crate::watch::{Phase, Watch};

/// A list of jobs grows with each one that ends, so writing it after every poll would cost the
/// square of its length. Its steps are therefore recorded at no more than this many bytes a second.
/// A resumed run then polls a few jobs again.
const TRACKER_BYTES_A_SECOND: usize = 32 << 10;

pub struct Store {
    file: Option<StateFile>,
    sources: Vec<Source>,
    is_batch: bool,
    salt: String,
    coverage: Coverage,
    /// One for each operation, or none until they are needed.
    digests: Vec<Option<String>>,
    progress: Vec<Progress>,
    /// Each operation's index in the file, which keeps the order of earlier runs.
    slots: Vec<usize>,
    /// Operations of earlier runs that this one does not list, by their index in the file.
    unlisted: BTreeMap<usize, Entry>,
    /// Until when the steps of an operation with a large tracker go unrecorded.
    skip_steps_until: HashMap<usize, Duration>,
    /// The true progress of the operations whose large result is left out of `progress`.
    undelivered: HashMap<usize, Progress>,
}

/// The file that a run leaves behind.
pub struct Kept {
    pub path: PathBuf,
    /// It holds something that `resume` can go on watching.
    pub can_resume: bool,
    /// Running the command again with this file would finish the batch.
    pub can_rerun: bool,
    /// Why it is not the file that the user named, or why it stays after a success.
    pub warnings: Vec<String>,
}

impl Store {
    /// A store without a file. It gets one only if the run ends before an operation does.
    pub fn new(plan: &Plan) -> Self {
        Self {
            file: None,
            sources: Vec::new(),
            is_batch: plan.is_batch,
            salt: format!("{:032x}", fastrand::u128(..)),
            coverage: Coverage::Whole,
            digests: Vec::new(),
            progress: vec![Progress::UNSENT; plan.operations.len()],
            slots: (0..plan.operations.len()).collect(),
            unlisted: BTreeMap::new(),
            skip_steps_until: HashMap::new(),
            undelivered: HashMap::new(),
        }
    }

    /// Goes on in the file that `create` makes from the text of all that is known.
    fn write_whole(
        &mut self,
        plan: &Plan,
        create: impl FnOnce(&str) -> Result<OwnedFile>,
    ) -> Result<()> {
        let entries = self.entries(plan);
        let header = self.header(entries.len());
        let file = create(&journal::write(&header, entries))?;
        self.file = Some(StateFile::new(file, header));
        Ok(())
    }

    /// Why the run is no success even if each of its operations is.
    pub fn gap(&self) -> Option<&'static str> {
        let may_lack_operations = self.is_batch && self.coverage == Coverage::Cut;
        may_lack_operations.then_some(
            "the list of operations has been cut short, so the outcome of the rest is unknown",
        )
    }

    /// Computes the digests by which a later run recognises the bodies, unless that has been done.
    pub fn take_digests(&mut self, plan: &Plan) -> io::Result<()> {
        for operation in &plan.operations[self.digests.len()..] {
            let salted = match &operation.settings.sender.body {
                Some(body) => Some([self.salt.as_bytes(), body.digest()?].concat()),
                None => None,
            };
            self.digests
                .push(salted.map(|bytes| BASE64_STANDARD.encode(digest(&SHA256, &bytes))));
        }
        Ok(())
    }

    pub fn progress(&self, index: usize) -> &Progress {
        &self.progress[index]
    }

    /// Notes a step of a watch that goes on.
    pub fn note(&mut self, index: usize, watch: &Watch, now: Duration) {
        let noted = &self.progress[index].phase;
        let is_only_a_step = matches!(
            (noted, &watch.phase),
            (Phase::Tracking(_), Phase::Tracking(_))
        );
        // Without a file, a tracker is wanted only as the way back to a result that is not kept.
        if is_only_a_step && self.file.is_none() {
            return;
        }
        if *noted == watch.phase && self.progress[index].mark == watch.mark {
            return;
        }
        if is_only_a_step
            && self
                .skip_steps_until
                .get(&index)
                .is_some_and(|until| now < *until)
        {
            return;
        }
        self.note_end(index, watch, now);
    }

    pub fn note_end(&mut self, index: usize, watch: &Watch, now: Duration) {
        let progress = self.progress[index].updated(watch, now);
        let progress = self.without_large_result(index, progress);
        self.record(index, progress, now);
    }

    fn record(&mut self, index: usize, progress: Progress, now: Duration) {
        // A tracker has fields that are not stored, so the stored forms are compared.
        if let Some(file) = &mut self.file
            && stored::Progress::store(&progress) != stored::Progress::store(&self.progress[index])
        {
            let update = journal::write_update(self.slots[index], &progress);
            let seconds = (update.len() / TRACKER_BYTES_A_SECOND) as u64;
            if seconds > 0 {
                self.skip_steps_until
                    .insert(index, now + Duration::from_secs(seconds));
            }
            file.queue(&update);
        }
        self.progress[index] = progress;
    }

    /// Writes what was noted. With `durably`, a power cut cannot undo it. After an error no
    /// operation may be started, since a rerun would not know of it.
    pub fn flush(&mut self, plan: &Plan, durably: bool) -> Result<()> {
        let Some(mut file) = self.file.take() else {
            return Ok(());
        };
        let written = file.flush(durably, || self.entries(plan).collect());
        let file = self.file.insert(file);
        written?;
        file.check_rerun_is_safe()
    }

    /// One operation's handle, for the user to keep.
    pub fn handle(&self, plan: &Plan, index: usize) -> String {
        let batch_size = self.is_batch.then_some(plan.operations.len());
        printed::write_handle(&self.salt, batch_size, &self.entry(plan, index))
    }

    /// Removes the state file if the run has no more to learn, and otherwise makes sure that there
    /// is one.
    pub fn close(mut self, plan: &Plan, outcomes: &[Outcome]) -> Result<Option<Kept>> {
        for source in mem::take(&mut self.sources) {
            if self.is_finished(source.is_batch, source.indices, outcomes) {
                source.file.remove()?;
            }
        }
        let is_finished = self.is_finished(self.is_batch, 0..outcomes.len(), outcomes);
        let left_out = self.left_out_warning();
        if is_finished && left_out.is_none() {
            if let Some(file) = self.file {
                file.remove()?;
            }
            return Ok(None);
        }
        self.keep_undelivered_results(outcomes);
        if self.file.is_none() && self.needs_a_file(outcomes) {
            self.save_in_state_folder(plan)?;
        }
        let Some(mut file) = self.file.take() else {
            return Ok(None);
        };
        file.close(|| self.entries(plan).collect())?;
        let can_resume = outcomes
            .iter()
            .zip(&self.progress)
            .any(|(outcome, progress)| !outcome.is_final() && progress.can_resume());
        let mut warnings = Vec::from_iter(file.move_notice());
        if is_finished && let Some(reason) = left_out {
            warnings.push(format!("{} stays, {reason}", file.path().display()));
        }
        Ok(Some(Kept {
            path: file.path().to_owned(),
            can_resume,
            can_rerun: !is_finished && self.coverage == Coverage::Whole,
            warnings,
        }))
    }

    /// Whether a file that holds these operations is of no more use.
    fn is_finished(
        &self,
        is_batch: bool,
        indices: impl IntoIterator<Item = usize>,
        outcomes: &[Outcome],
    ) -> bool {
        indices.into_iter().all(|index| {
            if is_batch {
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

    /// Whether a run without a state file has left work that a later one must know about.
    fn needs_a_file(&self, outcomes: &[Outcome]) -> bool {
        let was_cut_short = outcomes.iter().any(|outcome| {
            !outcome.is_final() && !matches!(outcome, Outcome::Accepted | Outcome::NotCanceled)
        });
        let was_held_back = outcomes
            .iter()
            .zip(&self.progress)
            .any(|(outcome, progress)| {
                *outcome == Outcome::Rejected && progress.phase == Phase::UNSENT
            });
        let is_worth_keeping = |progress: &Progress| {
            progress.can_resume() || (self.is_batch && progress.phase.has_started())
        };
        (was_cut_short || was_held_back) && self.progress.iter().any(is_worth_keeping)
    }

    pub fn has_a_file(&self) -> bool {
        self.file.is_some()
    }

    pub fn save_in_state_folder(&mut self, plan: &Plan) -> Result<()> {
        const FAILED: &str = "cannot save a handle to go on from";
        // A batch is finished by running it again, which must recognise its requests. One operation
        // needs only `resume`, and Ctrl-C should not wait for the digest of a firmware image.
        if self.is_batch {
            self.take_digests(plan).context(FAILED)?;
        }
        self.write_whole(plan, state_folder::save).context(FAILED)
    }

    fn header(&self, records: usize) -> Header {
        Header::new(self.is_batch, &self.salt, self.coverage, records)
    }

    fn entry(&self, plan: &Plan, index: usize) -> Entry {
        let operation = &plan.operations[index];
        let options = &operation.settings.watch;
        Entry {
            line: operation.line,
            subject: Subject {
                provider: options.provider.clone(),
                request: operation.request.clone(),
                body_digest: self.digests.get(index).cloned().flatten(),
                rules: options.rules.clone(),
            },
            progress: self.progress[index].clone(),
        }
    }

    /// Every operation that is known, in the file's order. Entries are large, so they are made one
    /// at a time.
    fn entries(&self, plan: &Plan) -> impl ExactSizeIterator<Item = Entry> {
        let mut indices: BTreeMap<_, _> = self.unlisted.keys().map(|slot| (*slot, None)).collect();
        for (index, slot) in self.slots.iter().enumerate() {
            indices.insert(*slot, Some(index));
        }
        indices.into_iter().map(move |(slot, index)| match index {
            Some(index) => self.entry(plan, index),
            None => self.unlisted[&slot].clone(),
        })
    }
}
