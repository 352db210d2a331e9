//! Making sure that a poll shows this run. A URL such as `…/latest` shows whichever run was last.

use std::time::UNIX_EPOCH;

use super::expr::Scope;
use super::format::Stage;
use crate::model::json;

/// A `Date` is in whole seconds, and a run begins a moment before the request is answered.
const SLACK_SECONDS: u64 = 5;
/// A run that is over already may well be the one just before ours, so it gets less.
const SLACK_SECONDS_WHEN_OVER: u64 = 1;
/// A service's clocks differ by less than this, so a run that began before it is never ours.
const MOST_SKEW_SECONDS: u64 = 60;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunCheck {
    /// This run's `run-id`, once a reply has given it.
    pub id: Option<String>,
    pub proof: Proof,
    /// This process has polled, so it would see one run give way to the next. It is not stored.
    pub has_looked: bool,
}

/// Whether the URL is known to have moved on from the run before this one.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Proof {
    #[default]
    Given,
    /// Nothing has been polled yet.
    Needed,
    /// The URL has shown an earlier run, with this `started`.
    NeededAfter(String),
}

pub enum Run {
    Ours,
    Earlier,
    /// It is past the stage's `starts-within-minutes`.
    Later,
    /// Another run has taken its place, with this ID.
    Other(String),
}

impl RunCheck {
    /// `scope` has the reply that begins the stage.
    pub(super) fn begin(stage: &Stage, scope: Scope) -> Self {
        // A reply that is read as a poll may show a later run, so `identify` must judge its ID.
        let may_be_too_late = stage.read_first_reply && stage.starts_within_minutes.is_some();
        let id = match &stage.run_id {
            Some(expr) if !may_be_too_late => json::scalar(&expr.value(scope)),
            _ => None,
        };
        Self {
            proof: if may_show_an_earlier_run(stage, scope) {
                Proof::Needed
            } else {
                Proof::Given
            },
            id,
            has_looked: false,
        }
    }

    /// `is_running` says whether this poll shows unfinished work.
    pub(super) fn identify(
        &mut self,
        stage: &Stage,
        scope: Scope,
        answered_at: Option<u64>,
        is_running: bool,
    ) -> Run {
        let text_of = |expr: &super::Expr| json::scalar(&expr.value(scope));
        let id = stage.run_id.as_ref().and_then(text_of);
        if id.is_some() && id == self.id {
            self.proof = Proof::Given;
            return Run::Ours;
        }
        let started = stage.started.as_ref().and_then(text_of).unwrap_or_default();
        let started_at = seconds_since_1970(&started);
        if !self.has_looked && self.id.is_none() {
            // An ID may be a time. If it is not, the run may have begun just now.
            let time_of_id = |id| seconds_since_1970(id).or(scope.reply.date());
            let began_by = started_at.or(id.as_deref().and_then(time_of_id));
            if is_too_late(stage, began_by, answered_at) {
                return Run::Later;
            }
        }
        self.has_looked = true;

        let lead = answered_at
            .zip(started_at)
            .map(|(answered_at, started_at)| answered_at.saturating_sub(started_at));
        let is_old = may_show_an_earlier_run(stage, scope) && lead > Some(MOST_SKEW_SECONDS);
        if is_old || !self.proof.admits(&started, lead, is_running) {
            self.proof = Proof::NeededAfter(started);
            return Run::Earlier;
        }
        self.proof = Proof::Given;
        match (id, &self.id) {
            (Some(id), Some(_)) => Run::Other(id),
            (id, None) => {
                self.id = id;
                Run::Ours
            }
            (None, Some(_)) => Run::Ours,
        }
    }
}

impl Proof {
    /// `lead` is how many seconds before the first reply the run began, if that is known.
    fn admits(&self, started: &str, lead: Option<u64>, is_running: bool) -> bool {
        match (self, lead) {
            (Self::Given, _) => true,
            (Self::NeededAfter(earlier), _) if earlier != started => true,
            (_, Some(lead)) if is_running => lead <= SLACK_SECONDS,
            (_, Some(lead)) => lead <= SLACK_SECONDS_WHEN_OVER,
            // Without times to compare, only an earlier run can be over already.
            (_, None) => is_running,
        }
    }
}

/// A GET starts nothing, so it watches whichever run is the latest.
fn may_show_an_earlier_run(stage: &Stage, scope: Scope) -> bool {
    stage.started.is_some() && !scope.request.method.is_read()
}

fn is_too_late(stage: &Stage, began_by: Option<u64>, answered_at: Option<u64>) -> bool {
    match (stage.starts_within_minutes, began_by, answered_at) {
        (Some(minutes), Some(began_by), Some(answered_at)) => {
            began_by > answered_at + u64::from(minutes) * 60
        }
        _ => false,
    }
}

/// humantime reads only UTC, and ONTAP writes local time, as in `2020-12-07T03:45:12-05:00`.
fn seconds_since_1970(time: &str) -> Option<u64> {
    let (local, seconds_east) = split_offset(time).unwrap_or((time, 0));
    let local = humantime::parse_rfc3339_weak(local).ok()?;
    let seconds = local.duration_since(UNIX_EPOCH).ok()?.as_secs();
    seconds.checked_add_signed(-seconds_east)
}

/// The time without its offset, and that offset in seconds.
fn split_offset(time: &str) -> Option<(&str, i64)> {
    let (local, offset) = time.split_at(time.rfind(['+', '-'])?);
    let (hours, minutes) = offset[1..].split_once(':')?;
    let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
    let seconds = i64::from(hours) * 3600 + i64::from(minutes) * 60;
    let is_west = offset.starts_with('-');
    Some((local, if is_west { -seconds } else { seconds }))
}

#[cfg(test)]
mod tests {
    use super::seconds_since_1970;

    #[test]
    fn a_time_is_read_in_any_zone() {
        for time in [
            "1970-01-02T00:00:00Z",
            "1970-01-02 00:00:00",
            "1970-01-02T00:00:00.1234567+00:00",
            "1970-01-02T05:30:00+05:30",
            "1970-01-01T19:00:00-05:00",
        ] {
            assert_eq!(seconds_since_1970(time), Some(86_400), "{time}");
        }
        assert_eq!(seconds_since_1970("in-progress"), None);
    }
}
