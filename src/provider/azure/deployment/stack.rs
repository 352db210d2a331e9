//! The resources that a stack itself lists as failed.
//!
//! A stack can fail after its deployment has succeeded, as when a lock keeps it from deleting a
//! resource. Its error then names no resource, and only `failedResources` does.

use serde_json::Value;

use crate::model::json;
use crate::model::reply::Reply;
use crate::model::resource::{Resource, ResourceState};

pub fn failed_resources(stack: &Reply) -> Vec<Resource> {
    let document = stack.document();
    let listed = json::get(json::get(&document, "properties"), "failedResources");
    let entries = listed.as_array().into_iter().flatten().enumerate();
    entries
        .filter_map(|(number, entry)| resource(number, entry))
        .collect()
}

fn resource(number: usize, entry: &Value) -> Option<Resource> {
    let id = json::word(entry, "id")?;
    let (kind, name) = kind_and_name(id)?;
    Some(Resource {
        number,
        parent: None,
        modules: Vec::new(),
        id: Some(id.to_owned()),
        kind,
        name,
        is_module: false,
        action: None,
        state: ResourceState::Failed,
        took: None,
        error: json::get(entry, "error").clone(),
    })
}

/// As a deployment's operations give them: `Microsoft.Sql/servers/databases` and `prod/shop`.
fn kind_and_name(id: &str) -> Option<(String, String)> {
    let Some((_, path)) = id.rsplit_once("/providers/") else {
        // Only a resource group has no provider.
        let name = id.rsplit('/').next()?;
        return Some(("Microsoft.Resources/resourceGroups".into(), name.into()));
    };
    let (namespace, path) = path.split_once('/')?;
    let types: Vec<_> = path.split('/').step_by(2).collect();
    let names: Vec<_> = path.split('/').skip(1).step_by(2).collect();
    Some((format!("{namespace}/{}", types.join("/")), names.join("/")))
}
