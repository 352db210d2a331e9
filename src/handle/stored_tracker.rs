//! Each provider's tracker as a file holds it, in format version 2. See `stored`.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::stored::{Payload, is_default};
use super::stored_recipe::{RecipeTracker, Sequel};
use crate::model::link::Link;
use crate::provider::{self, azure, deletion, google, location, ontap, redfish};

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tracker {
    Azure(Azure),
    Redfish(Redfish),
    Ontap(Ontap),
    Google {
        link: Link,
        #[serde(default, skip_serializing_if = "is_default")]
        was_aborting: bool,
    },
    Location(Location),
    Deletion {
        is_under_way: bool,
        result: Option<Payload>,
    },
    Recipe(Box<RecipeTracker>),
    WithSequel {
        current: Box<Tracker>,
        sequel: Box<Sequel>,
    },
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Azure {
    pub via: Via,
    pub unreadable_monitor: Option<Link>,
    pub location: Option<Link>,
    pub creates: bool,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    Monitor(Link),
    Location(Location),
    UnchangedResource,
    ChangingResource,
    ResourceInPlaceOfMonitor,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Location {
    pub link: Link,
    pub on_resource_manager: bool,
    /// How the URL has said that the work goes on.
    pub running_by: Option<RunningBy>,
    pub see_other: Option<Link>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunningBy {
    StatusCode,
    State,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Redfish {
    link: Link,
    task: Option<Link>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Ontap {
    pub jobs: Vec<Job>,
    pub next: Option<Link>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sent_to: Vec<Link>,
    pub finished_reply: Option<Payload>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    Running(RunningJob),
    Succeeded(Payload),
    Failed {
        reason: Value,
        results: Option<Link>,
    },
    Canceled {
        reason: Value,
        results: Option<Link>,
    },
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct RunningJob {
    link: Link,
    stamp: Option<String>,
    results: Option<Link>,
}

impl Tracker {
    pub fn store(tracker: &provider::Tracker) -> Self {
        match tracker.clone() {
            provider::Tracker::Azure(azure) => Self::Azure(Azure::store(azure)),
            provider::Tracker::Redfish(redfish) => Self::Redfish(Redfish {
                link: redfish.link,
                task: redfish.task,
            }),
            provider::Tracker::Ontap(ontap) => Self::Ontap(Ontap {
                jobs: ontap.jobs.into_iter().map(Job::store).collect(),
                next: ontap.next,
                sent_to: ontap.sent_to,
                finished_reply: ontap.finished_reply.as_ref().map(Payload::store),
            }),
            provider::Tracker::Google(google) => Self::Google {
                link: google.link,
                was_aborting: google.was_aborting,
            },
            provider::Tracker::Location(location) => Self::Location(Location::store(location)),
            provider::Tracker::Deletion(deletion) => Self::Deletion {
                is_under_way: deletion.is_under_way,
                result: deletion.result.as_ref().map(Payload::store),
            },
            provider::Tracker::Recipe(recipe) => {
                Self::Recipe(Box::new(RecipeTracker::store(*recipe)))
            }
            provider::Tracker::WithSequel(current, sequel) => Self::WithSequel {
                current: Box::new(Self::store(&current)),
                sequel: Box::new(Sequel::store(*sequel)),
            },
        }
    }

    pub fn load(self) -> Result<provider::Tracker> {
        Ok(match self {
            Self::Azure(azure) => provider::Tracker::Azure(azure.load()),
            Self::Redfish(Redfish { link, task }) => {
                provider::Tracker::Redfish(redfish::Redfish::new(link, task))
            }
            Self::Ontap(ontap) => provider::Tracker::Ontap(ontap::Ontap {
                jobs: ontap
                    .jobs
                    .into_iter()
                    .map(Job::load)
                    .collect::<Result<_>>()?,
                next: ontap.next,
                sent_to: ontap.sent_to,
                finished_reply: ontap.finished_reply.map(Payload::load).transpose()?,
                turn: 0,
            }),
            Self::Google { link, was_aborting } => {
                provider::Tracker::Google(google::Google { link, was_aborting })
            }
            Self::Location(location) => provider::Tracker::Location(location.load()),
            Self::Deletion {
                is_under_way,
                result,
            } => provider::Tracker::Deletion(deletion::Deletion {
                is_under_way,
                result: result.map(Payload::load).transpose()?,
            }),
            Self::Recipe(recipe) => provider::Tracker::Recipe(Box::new(recipe.load()?)),
            Self::WithSequel { current, sequel } => {
                provider::Tracker::WithSequel(Box::new(current.load()?), Box::new(sequel.load()?))
            }
        })
    }
}

impl Azure {
    fn store(azure: azure::Azure) -> Self {
        let via = match azure.via {
            azure::Via::Monitor(monitor) => Via::Monitor(monitor.link),
            azure::Via::Location(location) => Via::Location(Location::store(location)),
            azure::Via::Resource(resource) => match resource {
                azure::Resource::Unchanged => Via::UnchangedResource,
                azure::Resource::Changing => Via::ChangingResource,
                azure::Resource::InPlaceOfMonitor => Via::ResourceInPlaceOfMonitor,
            },
        };
        Self {
            via,
            unreadable_monitor: azure.unreadable_monitor,
            location: azure.location,
            creates: azure.creates,
        }
    }

    fn load(self) -> azure::Azure {
        use azure::Resource;
        let via = match self.via {
            Via::Monitor(link) => azure::Via::Monitor(azure::Monitor::new(link)),
            Via::Location(location) => azure::Via::Location(location.load()),
            Via::UnchangedResource => azure::Via::Resource(Resource::Unchanged),
            Via::ChangingResource => azure::Via::Resource(Resource::Changing),
            Via::ResourceInPlaceOfMonitor => azure::Via::Resource(Resource::InPlaceOfMonitor),
        };
        let mut azure = azure::Azure::new(via, self.location, self.creates);
        azure.unreadable_monitor = self.unreadable_monitor;
        azure
    }
}

impl Location {
    pub fn store(location: location::Location) -> Self {
        Self {
            link: location.link,
            on_resource_manager: location.dialect == location::Dialect::ResourceManager,
            running_by: match location.habit {
                location::Habit::Unknown => None,
                location::Habit::Answers202 => Some(RunningBy::StatusCode),
                location::Habit::ReportsStates => Some(RunningBy::State),
            },
            see_other: match location.target {
                location::Target::SeeOther(link) => Some(link),
                location::Target::StatusUrl | location::Target::DeletedResource => None,
            },
        }
    }

    pub fn load(self) -> location::Location {
        let dialect = if self.on_resource_manager {
            location::Dialect::ResourceManager
        } else {
            location::Dialect::Plain
        };
        let mut location = location::Location::new(self.link, dialect);
        location.habit = match self.running_by {
            None => location::Habit::Unknown,
            Some(RunningBy::StatusCode) => location::Habit::Answers202,
            Some(RunningBy::State) => location::Habit::ReportsStates,
        };
        if let Some(link) = self.see_other {
            location.target = location::Target::SeeOther(link);
        }
        location
    }
}

impl Job {
    fn store(job: ontap::Job) -> Self {
        match job {
            ontap::Job::Running(job) => Self::Running(RunningJob {
                link: job.link,
                stamp: job.stamp,
                results: job.results,
            }),
            ontap::Job::Succeeded(record) => Self::Succeeded(Payload::store(&record)),
            ontap::Job::Failed(ontap::BadEnd { reason, results }) => {
                Self::Failed { reason, results }
            }
            ontap::Job::Canceled(ontap::BadEnd { reason, results }) => {
                Self::Canceled { reason, results }
            }
        }
    }

    fn load(self) -> Result<ontap::Job> {
        Ok(match self {
            Self::Running(job) => ontap::Job::Running(ontap::RunningJob {
                link: job.link,
                stamp: job.stamp,
                results: job.results,
            }),
            Self::Succeeded(record) => ontap::Job::Succeeded(record.load()?),
            Self::Failed { reason, results } => {
                ontap::Job::Failed(ontap::BadEnd { reason, results })
            }
            Self::Canceled { reason, results } => {
                ontap::Job::Canceled(ontap::BadEnd { reason, results })
            }
        })
    }
}
