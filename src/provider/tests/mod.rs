//! Each provider's rules, run through a watch on a simulated clock.

mod azure;
mod busy;
mod deployment;
mod detection;
mod google;
mod http;
mod ontap;
mod redfish;
mod signs;
mod verdict;
