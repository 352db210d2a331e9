//! The real binary against servers on loopback.

mod batches;
mod credentials;
mod handles;
mod kills;
mod network;
mod output;
mod requests;
mod sign_in;
mod stage;
mod tls;
