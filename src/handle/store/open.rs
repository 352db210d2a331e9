//! Starting a store from what an earlier run saved.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

use super::Store;
use crate::handle::file::OwnedFile;
use crate::handle::format::{self, Saved};
use crate::handle::source::Source;
use crate::handle::state_file::StateFile;
use crate::handle::{Resumed, journal, matching};
use crate::plan::Plan;
use crate::watch::Phase;

impl Store {
    pub fn in_state_file(plan: &Plan, path: &Path) -> Result<Self> {
        let mut store = Self::new(plan);
        store
            .open_state_file(plan, path)
            .with_context(|| format!("cannot use the state file {}", path.display()))?;
        Ok(store)
    }

    fn open_state_file(&mut self, plan: &Plan, path: &Path) -> Result<()> {
        let Some((file, bytes)) = OwnedFile::open(path)? else {
            self.take_digests(plan)?;
            return self.write_whole(plan, |text| OwnedFile::create(path, text.as_bytes()));
        };
        let saved = format::read(&bytes)?;
        self.salt.clone_from(&saved.salt);
        self.take_digests(plan)?;
        let found = matching::match_plan(&saved, plan, &self.digests)?;
        self.go_on_from(saved, &found, Some(file), plan)
    }

    /// `plan` has the resumed operations, in their order.
    pub fn resuming(plan: &Plan, resumed: Resumed) -> Result<Self> {
        let Resumed {
            saved,
            file,
            sources,
        } = resumed;
        let mut store = Self::new(plan);
        store.salt.clone_from(&saved.salt);
        store.coverage = saved.coverage;
        for entry in &saved.entries {
            store.digests.push(entry.subject.body_digest.clone());
        }
        let found: Vec<_> = (0..saved.entries.len()).map(Some).collect();
        store
            .go_on_from(saved, &found, file, plan)
            .context("cannot write the state file")?;
        store.add_sources(sources, plan);
        Ok(store)
    }

    /// Their operations stay in them, and get no place in a file of this run's own. A second copy
    /// would be finished alone, and a later run would take the stale one for its own operation.
    fn add_sources(&mut self, mut sources: Vec<Source>, plan: &Plan) {
        for (number, source) in sources.iter_mut().enumerate() {
            for (slot, index) in source.indices.clone().into_iter().enumerate() {
                source.record_rules(slot, &plan.operations[index].settings.watch.rules);
                self.places_in_sources
                    .entry(index)
                    .or_default()
                    .push((number, slot));
                self.slots[index] = None;
            }
        }
        for (number, slot) in self.slots.iter_mut().flatten().enumerate() {
            *slot = number;
        }
        self.sources = sources;
    }

    /// Takes over what an earlier run saved. `found` has the index there of each operation.
    fn go_on_from(
        &mut self,
        saved: Saved,
        found: &[Option<usize>],
        file: Option<OwnedFile>,
        plan: &Plan,
    ) -> Result<()> {
        let mut free_slots = saved.entries.len()..;
        let slots = found.iter().map(|slot| slot.or_else(|| free_slots.next()));
        self.slots = slots.collect();

        let mut earlier: BTreeMap<_, _> = saved.entries.into_iter().enumerate().collect();
        let mut changed = Vec::new();
        for (index, slot) in found.iter().enumerate() {
            let entry = slot.and_then(|slot| earlier.remove(&slot));
            let Some(entry) = entry else {
                changed.push(index);
                continue;
            };
            // A batch starts a failed line afresh. A single operation's file outlives its failure
            // only if that was never reported.
            let can_send = !plan.operations[index].settings.watch.from_handle;
            let has_failed = matches!(entry.progress.phase, Phase::Ended(_));
            if !(self.is_batch && can_send && has_failed) {
                self.progress[index] = entry.progress.clone();
            }
            if self.entry(plan, index) != entry {
                changed.push(index);
            }
        }
        self.unlisted = earlier;

        let Some(file) = file else {
            return Ok(());
        };
        if let Some(records) = saved.append_after
            && saved.coverage == self.coverage
            && file.adopt()
        {
            let mut file = StateFile::new(file, self.header(records));
            for index in changed {
                let entry = self.entry(plan, index);
                file.queue(&journal::write_operation(found[index], &entry));
            }
            self.file = Some(file);
            return Ok(());
        }
        self.write_whole(plan, |text| Ok(file.replace(text.as_bytes())?))
    }
}
