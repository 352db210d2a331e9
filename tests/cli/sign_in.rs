//! Every endpoint of Azure sign-in is the loopback mock.

use httpmock::{Mock, When};
use serde_json::json;

use crate::stage::*;
use crate::support::server::ClosedPort;

const APPLICATION: &str = "AZURE_AUTHORITY_HOST=$S AZURE_TENANT_ID=t AZURE_CLIENT_ID=c";
const COMMAND: &str = "azure POST $S/subscriptions/s1/a --resource https://audience.example/ -v";

/// A service that wants the first token for the request, and the second for the poll.
fn service(stage: &Stage) -> Mock<'_> {
    stage.when(
        "POST /subscriptions/s1/a",
        |when| when.header("authorization", "Bearer token-1"),
        [accepted("/op")],
    );
    stage.when(
        "GET /op",
        |when| when.header("authorization", "Bearer token-2"),
        [status("Succeeded")],
    )
}

/// The first token is within five minutes of its expiry, so it is renewed before the poll.
fn token(number: u8) -> Reply {
    let lifetime = if number == 1 { 200 } else { 3600 };
    ok(json!({"access_token": format!("token-{number}"), "expires_in": lifetime}))
}

fn entra<'a>(
    stage: &'a Stage,
    field: &str,
    value: &str,
    replies: impl IntoIterator<Item = Reply>,
) -> Mock<'a> {
    let check = |when: When| {
        let when = when
            .form_urlencoded_tuple("grant_type", "client_credentials")
            .form_urlencoded_tuple("client_id", "c");
        let when = when
            .form_urlencoded_tuple("scope", "https://audience.example//.default")
            .form_urlencoded_tuple(field, value);
        match field {
            "client_assertion" => when.form_urlencoded_tuple(
                "client_assertion_type",
                "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            ),
            _ => when,
        }
    };
    stage.when("POST /t/oauth2/v2.0/token", check, replies)
}

#[test]
fn a_client_secret_signs_in_through_an_outage_and_renews_before_expiry() {
    let stage = Stage::new();
    let poll = service(&stage);
    entra(
        &stage,
        "client_secret",
        "a&b=c d+",
        [bare(503), token(1), token(2)],
    );
    stage
        .run(&format!(
            "{APPLICATION} 'AZURE_CLIENT_SECRET=a&b=c d+' {COMMAND}"
        ))
        .exits(0)
        .hides("token-1");
    poll.assert();
}

#[test]
fn an_error_in_the_configured_source_is_reported_and_not_passed_over() {
    let stage = Stage::new();
    let refusal = json!({
        "error": "invalid_client",
        "error_description": "AADSTS7000215: wrong-secret is invalid",
    });
    let asked = entra(
        &stage,
        "client_secret",
        "wrong-secret",
        [bare(401).body(refusal.to_string())],
    );
    let line = format!(
        "{APPLICATION} AZURE_CLIENT_SECRET=wrong-secret \
         IDENTITY_ENDPOINT=$S/msi IDENTITY_HEADER=h {COMMAND}"
    );
    stage
        .run(&line)
        .exits(4)
        .says("AADSTS7000215")
        .hides("wrong-secret");
    asked.assert();
}

#[test]
fn a_wait_that_the_token_service_asks_for_holds_for_every_line() {
    let stage = Stage::new();
    let asked = entra(
        &stage,
        "client_secret",
        "s",
        [bare(429).header("retry-after", "30")],
    );
    stage.write("list", "a\nb\nc\n");
    let line = "azure POST $S/{} --each list --scope https://audience.example/ --timeout 3";
    stage
        .run(&format!("{APPLICATION} AZURE_CLIENT_SECRET=s {line}"))
        .says("429");
    asked.assert();
}

#[test]
fn workload_identity_reads_its_file_at_each_renewal() {
    let stage = Stage::new();
    stage.write("jwt", "assertion-1\n");
    let jwt = stage.path("jwt");
    let rotate = move |when: When| {
        when.is_true(move |_| std::fs::write(&jwt, "assertion-2\n").is_ok())
            .header("authorization", "Bearer token-1")
    };
    entra(&stage, "client_assertion", "assertion-1", [token(1)]);
    entra(&stage, "client_assertion", "assertion-2", [token(2)]);
    stage.when("POST /subscriptions/s1/a", rotate, [accepted("/op")]);
    stage.when(
        "GET /op",
        |when| when.header("authorization", "Bearer token-2"),
        [status("Succeeded")],
    );
    stage
        .run(&format!(
            "{APPLICATION} AZURE_FEDERATED_TOKEN_FILE=jwt {COMMAND}"
        ))
        .exits(0)
        .hides("assertion-");
}

fn signs_in_with_two_assertions(stage: &Stage, variables: &str) {
    service(stage);
    entra(stage, "client_assertion", "assertion-1", [token(1)]);
    entra(stage, "client_assertion", "assertion-2", [token(2)]);
    stage
        .run(&format!("{APPLICATION} {variables} {COMMAND}"))
        .exits(0)
        .hides("assertion-")
        .hides("job-key");
}

#[test]
fn github_actions_issues_a_new_assertion_for_each_renewal() {
    let stage = Stage::new();
    let check = |when: When| {
        when.header("authorization", "Bearer job-key")
            .query_param("v", "2")
            .query_param("audience", "api://AzureADTokenExchange")
    };
    stage.when(
        "GET /oidc",
        check,
        [1, 2].map(|n| ok(json!({"value": format!("assertion-{n}")}))),
    );
    signs_in_with_two_assertions(
        &stage,
        "ACTIONS_ID_TOKEN_REQUEST_URL=$S/oidc?v=2 ACTIONS_ID_TOKEN_REQUEST_TOKEN=job-key",
    );
}

#[test]
fn under_an_unknown_authority_the_cloud_picks_the_assertions_audience() {
    let stage = Stage::new();
    stage.when(
        "GET /oidc",
        |when| when.query_param("audience", "api://AzureADTokenExchangeChina"),
        [1, 2].map(|n| ok(json!({"value": format!("assertion-{n}")}))),
    );
    service(&stage);
    entra(&stage, "client_assertion", "assertion-1", [token(1)]);
    entra(&stage, "client_assertion", "assertion-2", [token(2)]);
    let github = "ACTIONS_ID_TOKEN_REQUEST_URL=$S/oidc ACTIONS_ID_TOKEN_REQUEST_TOKEN=job-key";
    stage
        .run(&format!("{APPLICATION} {github} {COMMAND} --cloud china"))
        .exits(0);
}

#[test]
fn azure_pipelines_issues_a_new_assertion_for_each_renewal() {
    let stage = Stage::new();
    let check = |when: When| {
        let when = when
            .header("authorization", "Bearer job-key")
            .header("x-tfs-fedauthredirect", "Suppress");
        when.query_param("api-version", "7.1")
            .query_param("serviceConnectionId", "sc")
    };
    stage.when(
        "POST /oidc",
        check,
        [1, 2].map(|n| ok(json!({"oidcToken": format!("assertion-{n}")}))),
    );
    signs_in_with_two_assertions(
        &stage,
        "SYSTEM_OIDCREQUESTURI=$S/oidc SYSTEM_ACCESSTOKEN=job-key \
         AZURESUBSCRIPTION_SERVICE_CONNECTION_ID=sc",
    );
}

#[test]
fn an_app_service_identity_gives_its_expiry_as_a_string() {
    let stage = Stage::new();
    service(&stage);
    let check = |when: When| {
        let when = when
            .header("x-identity-header", "h")
            .header("metadata", "true")
            .query_param("api-version", "2019-08-01");
        when.query_param("resource", "https://audience.example/")
            .query_param("client_id", "c")
    };
    stage.when(
        "GET /msi",
        check,
        [
            ok(json!({"access_token": "token-1", "expires_on": "1000"})),
            token(2),
        ],
    );
    stage
        .run(&format!(
            "IDENTITY_ENDPOINT=$S/msi IDENTITY_HEADER=h AZURE_CLIENT_ID=c {COMMAND}"
        ))
        .exits(0);
}

#[test]
fn a_vms_identity_is_asked_only_on_request_and_never_through_a_proxy() {
    let (stage, host) = (Stage::new(), Stage::new());
    service(&stage);
    let check = |when: When| {
        when.header("metadata", "true")
            .query_param("api-version", "2018-02-01")
            .query_param_missing("client_id")
    };
    let metadata = host.when(
        "GET /metadata/identity/oauth2/token",
        check,
        [bare(404), bare(410), token(1), token(2)],
    );
    let proxy = ClosedPort::new();
    let line = format!(
        "AZURE_POD_IDENTITY_AUTHORITY_HOST={} http_proxy={} {COMMAND}",
        host.server.base_url(),
        proxy.origin
    );
    stage
        .run(&line)
        .exits(4)
        .says("az login")
        .says("AZURE_CLIENT_SECRET")
        .says("--auth managed-identity");
    metadata.assert_calls(0);
    stage
        .run(&format!("{line} --auth managed-identity --retry-for 10"))
        .exits(0);
}

#[test]
fn each_cloud_has_its_own_authority_and_audience() {
    for (cloud, authority, audience) in [
        (
            "public",
            "login.microsoftonline.com",
            "management.core.windows.net",
        ),
        (
            "usgov",
            "login.microsoftonline.us",
            "management.core.usgovcloudapi.net",
        ),
        (
            "china",
            "login.chinacloudapi.cn",
            "management.core.chinacloudapi.cn",
        ),
    ] {
        let line = format!(
            "AZURE_TENANT_ID=t AZURE_CLIENT_ID=c AZURE_CLIENT_SECRET=s \
             azure GET /subscriptions --cloud {cloud} --dry-run"
        );
        let stdout = Stage::new().run(&line).exits(0).stdout;
        assert!(
            stdout.contains(&format!(
                "a client secret at https://{authority}, for https://{audience}//.default"
            )),
            "{stdout}"
        );
    }
}

#[test]
fn a_source_that_cannot_be_used_is_an_error_and_the_cli_can_still_be_chosen() {
    let stage = Stage::new();
    for (variables, reason) in [
        (
            "AZURE_CLIENT_ID=c AZURE_CLIENT_SECRET=s",
            "AZURE_TENANT_ID is not",
        ),
        (
            "AZURE_TENANT_ID=t AZURE_FEDERATED_TOKEN_FILE=f",
            "AZURE_CLIENT_ID is not",
        ),
        (
            "AZURE_CLIENT_CERTIFICATE_PATH=c.pem",
            "AZURE_TENANT_ID is not",
        ),
        ("AZURE_USERNAME=u AZURE_PASSWORD=p", "a password"),
        ("IDENTITY_HEADER=h", "IDENTITY_ENDPOINT is not"),
        (
            "IDENTITY_ENDPOINT=$S IDENTITY_HEADER=h IMDS_ENDPOINT=$S",
            "Arc",
        ),
        (
            "IDENTITY_ENDPOINT=$S IDENTITY_HEADER=h IDENTITY_SERVER_THUMBPRINT=a",
            "Service Fabric",
        ),
    ] {
        let line = format!("{variables} {COMMAND} --dry-run");
        stage.run(&line).exits(2).says(reason).says("--auth cli");
        stage.run(&format!("{line} --auth cli")).exits(0);
    }
    let arc = "IDENTITY_ENDPOINT=$S IMDS_ENDPOINT=$S";
    let line = format!("{arc} {COMMAND} --dry-run --auth managed-identity");
    stage.run(&line).exits(2).says("Arc");
}

#[test]
fn variables_that_are_set_for_other_reasons_configure_nothing() {
    let stage = Stage::new();
    for variables in [
        "AZURE_TENANT_ID=t AZURE_CLIENT_ID=c AZURE_CLIENT_SECRET=",
        "ACTIONS_ID_TOKEN_REQUEST_URL=$S ACTIONS_ID_TOKEN_REQUEST_TOKEN=k",
        "AZURE_TENANT_ID=t AZURE_CLIENT_ID=c SYSTEM_ACCESSTOKEN=k SYSTEM_OIDCREQUESTURI=$S",
        "IDENTITY_ENDPOINT=$S IMDS_ENDPOINT=$S",
        "AZURE_USERNAME=u",
    ] {
        let ran = stage.run(&format!("{variables} {COMMAND} --dry-run"));
        assert!(ran.exits(0).stdout.contains("the Azure CLI"), "{variables}");
    }
}

#[test]
fn gcloud_is_asked_only_for_googles_own_hosts() {
    let credential = |url: &str| {
        Stage::new()
            .run(&format!("google GET {url} --dry-run"))
            .exits(0)
            .stdout
            .lines()
            .last()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        credential("https://run.googleapis.com/v2/a"),
        "# credential: a bearer token from gcloud"
    );
    for url in [
        "http://run.googleapis.com/",
        "https://googleapis.com.example/",
        "https://run.googleapis.com/v2/a?key=k",
    ] {
        assert_eq!(credential(url), "# credential: none", "{url}");
    }
}

#[test]
#[cfg(unix)]
fn the_azure_cli_gives_the_subscription_and_a_token_for_it() {
    let stage = Stage::new();
    let account = r#"{"accessToken": "token-%s", "subscription": "s1", "expires_on": 4102444800}"#;
    stage.script(
        "az",
        &format!("[ -f calls ] && n=2 || n=1; echo \"$*\" >> calls; printf '{account}' $n"),
    );
    stage.when(
        "GET /op",
        |when| when.header("authorization", "Bearer token-1"),
        [bare(401)],
    );
    service(&stage);
    stage
        .run(&COMMAND.replace("s1", "{subscriptionId}"))
        .exits(0);
    let call = "account get-access-token --output json --resource https://audience.example/";
    assert_eq!(
        stage.read("calls"),
        format!("{call}\n{call} --subscription s1\n")
    );
}
