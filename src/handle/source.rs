//! One of several state files that `resume` or `cancel` was given. It goes on being the file of its
//! own operations, so that the command which made it can still be run again.

use std::io;

use anyhow::Result;

use super::entry::{Entry, Progress};
use super::file::OwnedFile;
use super::format::{Coverage, Saved};
use super::journal::{self, Header};
use super::state_file::StateFile;
use crate::provider::Rules;

pub struct Source {
    pub file: StateFile,
    /// It is a batch's whole state file, so a later run can start its failed lines again.
    pub can_rerun: bool,
    /// Where each of its operations is in the plan.
    pub indices: Vec<usize>,
    is_batch: bool,
    entries: Vec<Entry>,
}

impl Source {
    pub fn new(mut file: OwnedFile, saved: Saved, indices: Vec<usize>) -> io::Result<Self> {
        let header = |records| Header::new(saved.is_batch, &saved.salt, saved.coverage, records);
        let header = match saved.append_after {
            Some(records) if file.adopt() => header(records),
            _ => {
                let header = header(saved.entries.len());
                file = file.replace(journal::write(&header, saved.entries.iter()).as_bytes())?;
                header
            }
        };
        Ok(Self {
            file: StateFile::new(file, header),
            is_batch: saved.is_batch,
            can_rerun: saved.is_batch && saved.coverage == Coverage::Whole,
            indices,
            entries: saved.entries,
        })
    }

    /// Records the rules as this run's options have amended them. `slot` is an index in the file.
    pub fn record_rules(&mut self, slot: usize, rules: &Rules) {
        let entry = &mut self.entries[slot];
        if entry.subject.rules != *rules {
            entry.subject.rules = rules.clone();
            self.file
                .queue(&journal::write_operation(Some(slot), entry));
        }
    }

    /// `update` is the record of that progress.
    pub fn record(&mut self, slot: usize, progress: &Progress, update: &str) {
        // The command of a single operation must print its result, even if this run has done so.
        if !self.is_batch && progress.was_delivered() {
            return;
        }
        self.file.queue(update);
        self.entries[slot].progress = progress.clone();
    }

    pub fn flush(&mut self, durably: bool) -> Result<()> {
        self.file.flush(durably, || self.entries.clone())
    }

    pub fn close(&mut self) -> Result<()> {
        self.file.close(|| self.entries.clone())
    }
}
