//! Credentials and certificates.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::cli::values;
use crate::http::Fingerprint;

#[derive(Args, Clone)]
#[command(next_help_heading = "Credentials")]
pub struct AccessOptions {
    /// Basic credentials: NAME or NAME:PASSWORD
    ///
    /// Without a password, it is taken from --password-command or LRO_WATCH_PASSWORD, or asked for.
    #[arg(short, long, value_name = "NAME")]
    pub user: Option<String>,

    /// A command that prints the password for -u
    ///
    /// It is run once, before anything is sent. The first line of its output is the password.
    #[arg(long, value_name = "CMD", value_hint = ValueHint::CommandString)]
    pub password_command: Option<String>,

    /// A command that prints a bearer token
    ///
    /// It is run once, and again after a 401. A token that does not change can go in
    /// LRO_WATCH_TOKEN.
    #[arg(long, value_name = "CMD", value_hint = ValueHint::CommandString)]
    pub token_command: Option<String>,

    /// Let credentials and -H headers go to this origin too
    #[arg(long, value_name = "ORIGIN", value_parser = values::origin)]
    pub trust_origin: Vec<String>,

    /// Also trust this authority or self-signed certificate
    #[arg(long, value_name = "FILE")]
    pub cacert: Option<PathBuf>,

    /// Trust exactly the certificate with this fingerprint
    #[arg(
        long,
        value_name = "SHA256",
        value_parser = Fingerprint::parse,
        conflicts_with = "insecure"
    )]
    pub pin: Vec<Fingerprint>,

    /// A client certificate, in PEM
    #[arg(long, value_name = "FILE")]
    pub cert: Option<PathBuf>,

    /// Its private key, unless that is in the same file
    #[arg(long, value_name = "FILE", requires = "cert")]
    pub key: Option<PathBuf>,

    /// Do not verify the service's certificate
    #[arg(short = 'k', long)]
    pub insecure: bool,
}
