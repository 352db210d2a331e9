//! Which requests are about a deployment, and where a deployment's operations are listed.

use crate::model::call::Method;
use crate::model::link::Link;
use crate::provider::{Context, azure};

/// A stack's own `api-version` need not be one that deployments have.
const VERSION_FOR_STACKS: &str = "2024-03-01";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Deployment,
    Stack,
}

impl Target {
    /// What the request writes or reads, if that is a deployment or a stack.
    pub fn of(context: Context) -> Option<Self> {
        let is_azure = context.may_be(azure::PROVIDER.name);
        if !is_azure || !matches!(context.request.method, Method::Put | Method::Get) {
            return None;
        }
        Self::at(context.request.url.path())
    }

    fn at(path: &str) -> Option<Self> {
        let mut segments = path.trim_end_matches('/').rsplit('/').skip(1);
        let (kind, namespace, providers) = (segments.next()?, segments.next()?, segments.next()?);
        if !providers.eq_ignore_ascii_case("providers")
            || !namespace.eq_ignore_ascii_case("Microsoft.Resources")
        {
            return None;
        }
        match kind.to_ascii_lowercase().as_str() {
            "deployments" => Some(Self::Deployment),
            "deploymentstacks" => Some(Self::Stack),
            _ => None,
        }
    }
}

/// The URL of the deployment with this resource ID, on the service that `asked` went to. `None`
/// unless the ID is a deployment's, and no more than a path.
pub fn deployment_url(id: &str, asked: &Link) -> Option<Link> {
    let is_plain_path = id.starts_with('/')
        && !id.contains(['?', '#', '\\'])
        && !id.split('/').any(|segment| matches!(segment, "." | ".."));
    if !is_plain_path || Target::at(id) != Some(Target::Deployment) {
        return None;
    }
    let version = match Target::at(asked.path()) {
        Some(Target::Stack) => Some(VERSION_FOR_STACKS),
        _ => asked.param("api-version"),
    };
    with_version(&format!("{}{id}", asked.origin()), version)
}

/// The first page of a deployment's list of operations.
pub fn operations_url(deployment: &Link) -> Option<Link> {
    let base = deployment.without_query().trim_end_matches('/');
    with_version(
        &format!("{base}/operations"),
        deployment.param("api-version"),
    )
}

fn with_version(url: &str, version: Option<&str>) -> Option<Link> {
    let link = Link::parse(url).ok()?;
    Some(match version {
        Some(version) => link.with_param("api-version", version),
        None => link,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const TAIL: &str = "/providers/Microsoft.Resources/deployments/a";

    #[test]
    fn a_deployment_is_known_at_every_scope_and_its_actions_are_not() {
        for scope in [
            "",
            "/subscriptions/s",
            "/subscriptions/s/resourcegroups/g",
            "/providers/Microsoft.Management/managementGroups/m",
        ] {
            let path = format!("{scope}{TAIL}");
            assert_eq!(Target::at(&path), Some(Target::Deployment));
            assert_eq!(Target::at(&path.to_lowercase()), Some(Target::Deployment));
            assert_eq!(Target::at(&format!("{path}/validate")), None);
        }
        assert_eq!(Target::at("/providers/Microsoft.Web/deployments/a"), None);
    }

    #[test]
    fn an_id_can_only_name_a_deployment_on_the_same_service() {
        let asked = Link::parse("https://h/x?api-version=1&other=2").unwrap();
        let url = deployment_url(TAIL, &asked).unwrap();
        assert_eq!(url.as_str(), format!("https://h{TAIL}?api-version=1"));
        for start in [".evil.example", "@evil.example", "/keys?x=", "/a/.."] {
            assert_eq!(deployment_url(&format!("{start}{TAIL}"), &asked), None);
        }
    }
}
