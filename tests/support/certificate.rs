//! Certificates that are made for one test.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use aws_lc_rs::digest::{SHA256, digest};
use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    PKCS_ECDSA_P256_SHA256, SignatureAlgorithm,
};
use rustls::crypto::{CryptoProvider, SupportedKxGroup};
use rustls::pki_types::PrivateKeyDer;
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, SupportedProtocolVersion};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Certificate {
    params: CertificateParams,
    key: KeyPair,
    signed: rcgen::Certificate,
}

impl Certificate {
    /// Marked as an authority, as `openssl req -x509` and many appliances make them.
    pub fn self_signed(name: &str, hosts: &[&str]) -> Self {
        Self::self_signed_with(&PKCS_ECDSA_P256_SHA256, name, hosts)
    }

    pub fn self_signed_with(
        algorithm: &'static SignatureAlgorithm,
        name: &str,
        hosts: &[&str],
    ) -> Self {
        let mut params = params(name, hosts);
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let key = KeyPair::generate_for(algorithm).unwrap();
        let signed = params.self_signed(&key).unwrap();
        Self {
            params,
            key,
            signed,
        }
    }

    /// The new key is of the same kind as this one.
    pub fn issue(&self, name: &str, hosts: &[&str]) -> Self {
        let mut params = params(name, hosts);
        params.extended_key_usages = vec![
            ExtendedKeyUsagePurpose::ServerAuth,
            ExtendedKeyUsagePurpose::ClientAuth,
        ];
        let key = KeyPair::generate_for(self.key.algorithm()).unwrap();
        let issuer = Issuer::from_params(&self.params, &self.key);
        let signed = params.signed_by(&key, &issuer).unwrap();
        Self {
            params,
            key,
            signed,
        }
    }

    /// Writes `NAME.pem` and `NAME.key`.
    pub fn save(&self, folder: &Path, name: &str) {
        fs::write(folder.join(format!("{name}.pem")), self.signed.pem()).unwrap();
        fs::write(folder.join(format!("{name}.key")), self.key.serialize_pem()).unwrap();
    }

    /// SHA-256, as `AB:CD:…`.
    pub fn fingerprint(&self) -> String {
        let hash = digest(&SHA256, self.signed.der());
        let bytes: Vec<_> = hash
            .as_ref()
            .iter()
            .map(|byte| format!("{byte:02X}"))
            .collect();
        bytes.join(":")
    }

    /// For a server that shows this certificate.
    pub fn server_config(&self) -> Arc<ServerConfig> {
        let builder =
            ServerConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
        self.finish(builder.unwrap().with_no_client_auth())
    }

    /// For a server that knows only one key exchange.
    pub fn config_with_group(&self, group: &'static dyn SupportedKxGroup) -> Arc<ServerConfig> {
        let mut provider = Arc::unwrap_or_clone(provider());
        provider.kx_groups = vec![group];
        let builder = ServerConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions();
        self.finish(builder.unwrap().with_no_client_auth())
    }

    /// For a server that also demands a client certificate issued by `authority`.
    pub fn mutual_config(
        &self,
        authority: &Self,
        version: &'static SupportedProtocolVersion,
    ) -> Arc<ServerConfig> {
        let mut roots = RootCertStore::empty();
        roots.add(authority.signed.der().clone()).unwrap();
        let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider());
        let builder =
            ServerConfig::builder_with_provider(provider()).with_protocol_versions(&[version]);
        self.finish(
            builder
                .unwrap()
                .with_client_cert_verifier(verifier.build().unwrap()),
        )
    }

    fn finish(
        &self,
        builder: rustls::ConfigBuilder<ServerConfig, rustls::server::WantsServerCert>,
    ) -> Arc<ServerConfig> {
        let chain = vec![self.signed.der().clone()];
        let key = PrivateKeyDer::Pkcs8(self.key.serialize_der().into());
        Arc::new(builder.with_single_cert(chain, key).unwrap())
    }
}

fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::aws_lc_rs::default_provider())
}

fn params(name: &str, hosts: &[&str]) -> CertificateParams {
    let hosts: Vec<_> = hosts.iter().map(|host| host.to_string()).collect();
    let mut params = CertificateParams::new(hosts).unwrap();
    params.distinguished_name.push(DnType::CommonName, name);
    // macOS refuses a server's certificate that is valid for years.
    let now = rcgen::date_time_ymd(1970, 1, 1) + UNIX_EPOCH.elapsed().unwrap();
    params.not_before = now - DAY;
    params.not_after = now + DAY;
    params
}
