//! Pins, client certificates, and where they do not apply.

use std::sync::Arc;

use rcgen::{PKCS_ECDSA_P384_SHA384, PKCS_ECDSA_P521_SHA512, PKCS_ED25519, PKCS_RSA_SHA256};
use rustls::ServerConfig;
use rustls::crypto::aws_lc_rs::kx_group::{SECP256R1, SECP384R1, X25519, X25519MLKEM768};
use rustls::version::{TLS12, TLS13};

use crate::stage::*;
use crate::support::certificate::Certificate;
use crate::support::server::Server;

/// Answers every request with a success.
fn serve(config: Arc<ServerConfig>) -> Server {
    Server::start_with(Some(config), |_, connection| {
        connection.respond(200, "", r#"{"status": "Succeeded"}"#)
    })
}

/// Serves a self-signed certificate, which is saved as `server.pem`.
fn serve_self_signed(stage: &Stage, hosts: &[&str]) -> (Server, Certificate) {
    let certificate = Certificate::self_signed("server", hosts);
    certificate.save(stage.home(), "server");
    (serve(certificate.server_config()), certificate)
}

#[test]
fn a_refused_certificate_shows_the_pin_that_accepts_it() {
    let stage = Stage::new();
    let (server, certificate) = serve_self_signed(&stage, &[]);
    let get = |options: &str| stage.run(&format!("ontap GET {}/done {options}", server.origin));
    let pin = format!("--pin {}", certificate.fingerprint());
    get("").exits(4).says("--cacert").says(&pin);
    get(&pin.replace(':', "").to_lowercase()).exits(0);
    let wrong_pin = format!("--pin {}", "ab".repeat(32));
    get(&wrong_pin).exits(4).says("not the pinned one");
}

#[test]
fn a_given_certificate_must_still_name_the_host_if_it_names_any() {
    for (hosts, code) in [(&[][..], 0), (&["other.example"], 4)] {
        let stage = Stage::new();
        let (server, _) = serve_self_signed(&stage, hosts);
        let line = format!("ontap GET {}/done --cacert server.pem", server.origin);
        stage.run(&line).exits(code);
    }
}

#[test]
#[cfg(target_os = "linux")] // Only there can a variable stand for the system's authorities.
fn given_authorities_add_to_the_systems_and_do_not_need_them() {
    let stage = Stage::new();
    let authority = Certificate::self_signed("authority", &[]);
    authority.save(stage.home(), "right");
    Certificate::self_signed("stranger", &[]).save(stage.home(), "wrong");
    stage.write("none.pem", "");
    let get = |host: &str, system: &str, given: &str| {
        let server = serve(authority.issue("server", &[host]).server_config());
        let request = format!("ontap GET {}/done --cacert {given}.pem", server.origin);
        stage.run(&format!("SSL_CERT_FILE={system}.pem {request}"))
    };
    get("127.0.0.1", "right", "wrong").exits(0);
    get("127.0.0.1", "none", "right").exits(0);
    let refused = get("127.0.0.1", "wrong", "wrong");
    refused.exits(4).says("no trusted authority");
    for (system, given) in [("right", "wrong"), ("wrong", "right")] {
        let refused = get("other.example", system, given);
        refused.exits(4).says("not valid for name");
    }
}

#[test]
fn a_client_certificate_goes_to_trusted_origins_only() {
    let authority = Certificate::self_signed("ca", &[]);
    let certificate = authority.issue("server", &["127.0.0.1"]);
    for version in [&TLS13, &TLS12] {
        let stage = Stage::new();
        authority.save(stage.home(), "ca");
        authority.issue("client", &[]).save(stage.home(), "client");
        stage.write(
            "both.pem",
            stage.read("client.pem") + &stage.read("client.key"),
        );
        let server = serve(certificate.mutual_config(&authority, version));
        let origin = &server.origin;

        let get = |options: &str| {
            stage.run(&format!(
                "ontap GET {origin}/done --cacert ca.pem {options}"
            ))
        };
        get("--cert client.pem --key client.key").exits(0);
        get("--cert both.pem").exits(0);
        get("").exits(4).says("--cert");
        get("--cert client.pem --key ca.key")
            .exits(2)
            .says("does not belong");

        stage.on("POST /a", [accepted(&format!("{origin}/done"))]);
        let post = "azure POST $S/a --cacert ca.pem --cert both.pem";
        stage.run(post).exits(5);
        stage
            .run(&format!("{post} --trust-origin {origin}"))
            .exits(0);
    }
}

#[test]
fn servers_and_clients_may_have_any_usual_kind_of_key() {
    for algorithm in [
        &PKCS_RSA_SHA256,
        &PKCS_ECDSA_P384_SHA384,
        &PKCS_ECDSA_P521_SHA512,
        &PKCS_ED25519,
    ] {
        let stage = Stage::new();
        let authority = Certificate::self_signed_with(algorithm, "ca", &[]);
        authority.save(stage.home(), "ca");
        authority.issue("client", &[]).save(stage.home(), "client");
        let certificate = authority.issue("server", &["127.0.0.1"]);
        let pin = format!("--pin {}", certificate.fingerprint());
        for version in [&TLS13, &TLS12] {
            let server = serve(certificate.mutual_config(&authority, version));
            let get = format!("ontap GET {}/done", server.origin);
            for trust in ["--cacert ca.pem", &pin, "-k"] {
                let line = format!("{get} {trust} --cert client.pem --key client.key");
                stage.run(&line).exits(0);
            }
        }
    }
}

#[test]
fn a_server_may_insist_on_any_usual_key_exchange() {
    let certificate = Certificate::self_signed("appliance", &[]);
    for group in [X25519, X25519MLKEM768, SECP256R1, SECP384R1] {
        let server = serve(certificate.config_with_group(group));
        let line = format!("ontap GET {}/done -k", server.origin);
        Stage::new().run(&line).exits(0);
    }
}

#[test]
fn no_shortcut_applies_to_a_sign_in_service() {
    let stage = Stage::new();
    let (server, _) = serve_self_signed(&stage, &[]);
    let variables = format!(
        "AZURE_AUTHORITY_HOST={} AZURE_TENANT_ID=t AZURE_CLIENT_ID=c AZURE_CLIENT_SECRET=s",
        server.origin
    );
    for options in ["-k", "--cacert server.pem"] {
        stage
            .run(&format!("{variables} azure GET $S/a --scope x {options}"))
            .exits(4)
            .says("do not apply to a sign-in service");
    }
}
