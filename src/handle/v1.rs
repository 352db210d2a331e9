//! The migration from format version 1, which differs from version 2 only in its trackers.

use serde::Deserialize;
use serde_json::Value;

use super::stored::Payload;
use super::stored_recipe::RecipeTracker;
use super::stored_tracker as v2;
use crate::model::link::Link;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tracker {
    Azure(Azure),
    Redfish(v2::Redfish),
    Ontap(Ontap),
    Google { link: Link },
    Location(Location),
    Rule { location: Location },
}

#[derive(Deserialize)]
pub struct Azure {
    via: Via,
    unreadable_monitor: Option<Monitor>,
    location: Option<Link>,
    creates: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Via {
    Monitor(Monitor),
    Location(Location),
    Resource {
        awaits_change: bool,
        stands_in: bool,
    },
}

#[derive(Deserialize)]
struct Monitor {
    link: Link,
}

#[derive(Deserialize)]
pub struct Location {
    link: Link,
    on_resource_manager: bool,
    answered_202: bool,
    reports_states: bool,
    see_other: Option<Link>,
}

#[derive(Deserialize)]
pub struct Ontap {
    /// The jobs not yet seen to end.
    jobs: Vec<v2::RunningJob>,
    /// The records of those that succeeded.
    records: Vec<Payload>,
    /// The reasons of those that did not.
    reasons: Vec<Value>,
    /// At least one of the latter failed; otherwise all were canceled.
    failed: bool,
    /// The last one's list of errors, if that had not been read yet.
    errors_at: Option<Link>,
    next: Option<Link>,
    #[serde(default)]
    sent_to: Vec<Link>,
    finished_reply: Option<Payload>,
}

impl From<Tracker> for v2::Tracker {
    fn from(tracker: Tracker) -> Self {
        match tracker {
            Tracker::Azure(azure) => Self::Azure(azure.into()),
            Tracker::Redfish(redfish) => Self::Redfish(redfish),
            Tracker::Ontap(ontap) => Self::Ontap(ontap.into()),
            Tracker::Google { link } => Self::Google {
                link,
                was_aborting: false,
            },
            Tracker::Location(location) => Self::Location(location.into()),
            Tracker::Rule { location } => {
                Self::Recipe(Box::new(RecipeTracker::of_rule(location.into())))
            }
        }
    }
}

impl From<Azure> for v2::Azure {
    fn from(azure: Azure) -> Self {
        let via = match azure.via {
            Via::Monitor(monitor) => v2::Via::Monitor(monitor.link),
            Via::Location(location) => v2::Via::Location(location.into()),
            Via::Resource {
                awaits_change: true,
                ..
            } => v2::Via::UnchangedResource,
            Via::Resource {
                stands_in: true, ..
            } => v2::Via::ResourceInPlaceOfMonitor,
            Via::Resource { .. } => v2::Via::ChangingResource,
        };
        Self {
            via,
            unreadable_monitor: azure.unreadable_monitor.map(|monitor| monitor.link),
            location: azure.location,
            creates: azure.creates,
        }
    }
}

impl From<Location> for v2::Location {
    fn from(location: Location) -> Self {
        let running_by = if location.reports_states {
            Some(v2::RunningBy::State)
        } else if location.answered_202 {
            Some(v2::RunningBy::StatusCode)
        } else {
            None
        };
        Self {
            link: location.link,
            on_resource_manager: location.on_resource_manager,
            running_by,
            see_other: location.see_other,
        }
    }
}

impl From<Ontap> for v2::Ontap {
    fn from(mut ontap: Ontap) -> Self {
        let mut jobs: Vec<_> = ontap.records.into_iter().map(v2::Job::Succeeded).collect();
        for reason in ontap.reasons {
            let results = ontap.errors_at.take();
            jobs.push(if ontap.failed {
                v2::Job::Failed { reason, results }
            } else {
                v2::Job::Canceled { reason, results }
            });
        }
        jobs.extend(ontap.jobs.into_iter().map(v2::Job::Running));
        Self {
            jobs,
            next: ontap.next,
            sent_to: ontap.sent_to,
            finished_reply: ontap.finished_reply,
        }
    }
}
