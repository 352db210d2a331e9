//! A run's progress: in memory, in its state file if it has one, and saved at the end if needed.

mod close;
mod open;
mod results;

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;
use std::{io, mem};

use anyhow::{Context, Result};
use aws_lc_rs::digest::{SHA256, digest};
use base64::prelude::{BASE64_STANDARD, Engine};

pub use self::close::Kept;
use super::entry::{Entry, Progress, Subject};
use super::file::OwnedFile;
use super::format::Coverage;
use super::journal::{self, Header};
use super::source::Source;
use super::state_file::StateFile;
use super::{printed, state_folder, stored};
use crate::plan::Plan;
use crate::watch::{Phase, Watch};

/// A list of jobs grows with each one that ends, so writing it after every poll would cost the
/// square of its length. Its steps are therefore recorded at no more than this many bytes a second.
/// A resumed run then polls a few jobs again.
const TRACKER_BYTES_A_SECOND: usize = 32 << 10;

pub struct Store {
    file: Option<StateFile>,
    sources: Vec<Source>,
    /// For each operation that is in a source: that source's number, and its index there.
    places_in_sources: HashMap<usize, Vec<(usize, usize)>>,
    is_batch: bool,
    salt: String,
    coverage: Coverage,
    /// One for each operation, or none until they are needed.
    digests: Vec<Option<String>>,
    progress: Vec<Progress>,
    /// Each operation's index in the file, which keeps the order of earlier runs. `None` if it is
    /// in a source instead.
    slots: Vec<Option<usize>>,
    /// Operations of earlier runs that this one does not list, by their index in the file.
    unlisted: BTreeMap<usize, Entry>,
    /// Until when the steps of an operation with a large tracker go unrecorded.
    skip_steps_until: HashMap<usize, Duration>,
    /// The true progress of the operations whose large result is left out of `progress`.
    undelivered: HashMap<usize, Progress>,
}

impl Store {
    /// A store without a file. It gets one only if the run ends before an operation does.
    pub fn new(plan: &Plan) -> Self {
        Self {
            file: None,
            sources: Vec::new(),
            places_in_sources: HashMap::new(),
            is_batch: plan.is_batch,
            salt: format!("{:032x}", fastrand::u128(..)),
            coverage: Coverage::Whole,
            digests: Vec::new(),
            progress: vec![Progress::at(Phase::UNSENT); plan.operations.len()],
            slots: (0..plan.operations.len()).map(Some).collect(),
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
        if is_only_a_step && !self.is_in_a_file(index) {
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
        let earlier = mem::replace(&mut self.progress[index], progress);
        let progress = &self.progress[index];
        // A tracker has fields that are not stored, so the stored forms are compared.
        if !self.is_in_a_file(index)
            || stored::Progress::store(progress) == stored::Progress::store(&earlier)
        {
            return;
        }
        let mut update = String::new();
        if let (Some(file), Some(slot)) = (&mut self.file, self.slots[index]) {
            update = journal::write_update(slot, progress);
            file.queue(&update);
        }
        for &(source, slot) in self.places_in_sources.get(&index).into_iter().flatten() {
            update = journal::write_update(slot, progress);
            self.sources[source].record(slot, progress, &update);
        }
        let seconds = (update.len() / TRACKER_BYTES_A_SECOND) as u64;
        if seconds > 0 {
            self.skip_steps_until
                .insert(index, now + Duration::from_secs(seconds));
        }
    }

    pub fn is_in_a_file(&self, index: usize) -> bool {
        self.file.is_some() || self.slots[index].is_none()
    }

    /// Writes what was noted. With `durably`, a power cut cannot undo it. After an error no
    /// operation may be started, since a rerun would not know of it.
    pub fn flush(&mut self, plan: &Plan, durably: bool) -> Result<()> {
        let mut flushed = Ok(());
        if let Some(mut file) = self.file.take() {
            flushed = file.flush(durably, || self.entries(plan).collect());
            self.file = Some(file);
        }
        for source in &mut self.sources {
            flushed = flushed.and(source.flush(durably));
        }
        flushed
    }

    /// One operation's handle, for the user to keep.
    pub fn handle(&self, plan: &Plan, index: usize) -> String {
        let batch_size = self.is_batch.then_some(plan.operations.len());
        let mut entry = self.entry(plan, index);
        // A result that came in the first reply can be had from nowhere else.
        if let Some(with_result) = self.undelivered.get(&index) {
            entry.progress = with_result.clone();
        }
        printed::write_handle(&self.salt, batch_size, &entry)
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
            if let Some(slot) = slot {
                indices.insert(*slot, Some(index));
            }
        }
        indices.into_iter().map(move |(slot, index)| match index {
            Some(index) => self.entry(plan, index),
            None => self.unlisted[&slot].clone(),
        })
    }
}
