//! The cryptography behind TLS. It is aws-lc's, except that a usual handshake takes no random
//! number from aws-lc.
//!
//! aws-lc gathers CPU jitter for about 30 ms before its first random number. Only a variable at
//! build time turns that off, and a crate cannot set one for `cargo install`. ring has no such
//! delay, but alone it would refuse P-521, and ECDSA with SHA-512, which private authorities and
//! company proxies use.

use std::sync::Arc;

use rustls::Error;
use rustls::client::{KeyShareSelection, KeyShareSelector};
use rustls::crypto::{
    CryptoProvider, GetRandomFailed, KeyProvider, SecureRandom, SupportedKxGroup, aws_lc_rs, ring,
};
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::SigningKey;

pub(super) fn provider() -> Arc<CryptoProvider> {
    Arc::new(CryptoProvider {
        kx_groups: vec![
            ring::kx_group::X25519,
            aws_lc_rs::kx_group::X25519MLKEM768,
            ring::kx_group::SECP256R1,
            ring::kx_group::SECP384R1,
        ],
        secure_random: &SystemRandom,
        key_provider: &SigningKeys,
        ..aws_lc_rs::default_provider()
    })
}

/// Makes a key for the first of `kx_groups` only. The post-quantum one is offered too, and its key
/// is made when a server asks for it.
#[derive(Debug)]
pub(super) struct OneKeyShare;

impl KeyShareSelector for OneKeyShare {
    fn select_key_shares(
        &self,
        asked_for_before: Option<usize>,
        _: &[&'static dyn SupportedKxGroup],
    ) -> KeyShareSelection {
        KeyShareSelection::new().with(asked_for_before.unwrap_or(0))
    }
}

/// Signing takes random numbers, so aws-lc gets only the keys that ring refuses, such as P-521 and
/// RSA of over 4,096 bits.
pub fn signing_key(key: &PrivateKeyDer) -> Result<Arc<dyn SigningKey>, Error> {
    ring::sign::any_supported_type(key).or_else(|_| aws_lc_rs::sign::any_supported_type(key))
}

#[derive(Debug)]
struct SigningKeys;

impl KeyProvider for SigningKeys {
    fn load_private_key(&self, key: PrivateKeyDer<'static>) -> Result<Arc<dyn SigningKey>, Error> {
        signing_key(&key)
    }
}

#[derive(Debug)]
struct SystemRandom;

impl SecureRandom for SystemRandom {
    fn fill(&self, bytes: &mut [u8]) -> Result<(), GetRandomFailed> {
        getrandom::fill(bytes).map_err(|_| GetRandomFailed)
    }
}
