//! A state file while a run writes it, and its move to the state folder when that fails.

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::entry::Entry;
use super::file::OwnedFile;
use super::journal::{self, Header};
use super::state_folder;

/// A move writes every operation, so one that has failed is not tried again at each step.
const PAUSE_AFTER_A_FAILED_MOVE: Duration = Duration::from_secs(1);

pub struct StateFile {
    /// The file that a rerun of the same command opens.
    named: OwnedFile,
    fallback: Option<Fallback>,
    /// Its count includes the unwritten records.
    header: Header,
    unwritten: String,
    move_failed_at: Option<Instant>,
}

/// The file that holds the progress since the named one failed.
struct Fallback {
    file: OwnedFile,
    cause: String,
    /// The named file's header points here, which stops a rerun from trusting it.
    is_pointed_to: bool,
}

impl StateFile {
    /// `header` counts the records that `file` has.
    pub fn new(file: OwnedFile, header: Header) -> Self {
        Self {
            named: file,
            fallback: None,
            header,
            unwritten: String::new(),
            move_failed_at: None,
        }
    }

    /// The file that holds the progress.
    pub fn path(&self) -> &Path {
        match &self.fallback {
            Some(fallback) => fallback.file.name(),
            None => self.named.name(),
        }
    }

    /// Why that is not the named file.
    pub fn move_notice(&self) -> Option<String> {
        let fallback = self.fallback.as_ref()?;
        Some(format!(
            "{}; the progress is now in {}",
            self.cannot_write(&fallback.cause),
            fallback.file.name().display()
        ))
    }

    /// An error if a rerun would know nothing of a request that is sent now.
    fn check_rerun_is_safe(&self) -> Result<()> {
        if let Some(fallback) = &self.fallback
            && !fallback.is_pointed_to
            && let Some(notice) = self.move_notice()
        {
            bail!("{notice}, and no more operations are started");
        }
        Ok(())
    }

    pub fn queue(&mut self, record: &str) {
        self.unwritten += record;
        self.header.records = self.header.records.map(|count| count + 1);
    }

    /// After an error no request may be sent, since a rerun would not know of it.
    pub fn flush(&mut self, durably: bool, entries: impl FnOnce() -> Vec<Entry>) -> Result<()> {
        self.write_or_move(durably, entries)?;
        self.check_rerun_is_safe()
    }

    /// Writes the queued records or, if that fails, all of `entries` to a new file.
    fn write_or_move(&mut self, durably: bool, entries: impl FnOnce() -> Vec<Entry>) -> Result<()> {
        let Err(cause) = self.write(durably) else {
            return Ok(());
        };
        let message = self.cannot_write(&cause.to_string());
        let failed_lately = self
            .move_failed_at
            .is_some_and(|at| at.elapsed() < PAUSE_AFTER_A_FAILED_MOVE);
        if !failed_lately {
            if self.move_on(&cause, &entries()).is_ok() {
                return Ok(());
            }
            self.move_failed_at = Some(Instant::now());
        }
        bail!("{message}; nor can the state folder be written")
    }

    /// The last flush, which tries everything.
    pub fn close(&mut self, entries: impl FnOnce() -> Vec<Entry>) -> Result<()> {
        self.move_failed_at = None;
        self.write_or_move(true, entries)
    }

    fn cannot_write(&self, cause: &str) -> String {
        let name = self.named.name().display();
        format!("cannot write the state file {name}: {cause}")
    }

    fn write(&mut self, durably: bool) -> io::Result<()> {
        let file = match &mut self.fallback {
            Some(fallback) => &mut fallback.file,
            None => &mut self.named,
        };
        if !self.unwritten.is_empty() {
            file.append(self.unwritten.as_bytes())?;
            self.unwritten.clear();
        }
        if !durably {
            return Ok(());
        }
        file.sync()?;
        // The count follows the records, so a crash never leaves it too high. It needs no sync of
        // its own: records beyond the count are read too.
        file.overwrite_start(self.header.line().as_bytes())
    }

    fn move_on(&mut self, cause: &io::Error, entries: &[Entry]) -> Result<()> {
        let text = journal::write(&self.header, entries.iter());
        // A file that was only removed is best put back where a rerun will look.
        if self.fallback.is_none()
            && !self.named.is_in_place()
            && let Ok(file) = OwnedFile::create(self.named.name(), text.as_bytes())
        {
            self.named = file;
        } else {
            let file = state_folder::save(&text)?;
            let fallback = Fallback {
                is_pointed_to: self.point_to(file.name()).is_ok(),
                file,
                cause: cause.to_string(),
            };
            if let Some(earlier) = self.fallback.replace(fallback) {
                let _ = earlier.file.remove();
            }
        }
        self.header.records = Some(entries.len());
        self.unwritten.clear();
        Ok(())
    }

    /// This takes no new space, so most file systems allow it on a full disk.
    fn point_to(&mut self, path: &Path) -> io::Result<()> {
        let mut header = self.header.clone();
        header.moved_to = path.file_name().map(|name| name.display().to_string());
        self.named.overwrite_start(header.line().as_bytes())?;
        self.named.sync()
    }

    pub fn remove(self) -> Result<()> {
        let fallback = self.fallback.map(|fallback| fallback.file);
        for file in [Some(self.named), fallback].into_iter().flatten() {
            let name = file.name().display().to_string();
            file.remove().with_context(|| {
                format!("cannot remove {name}; the next run would skip its request")
            })?;
        }
        Ok(())
    }
}
