//! The `rpack` command. `docs/architecture.md` is the map of this crate.
//!
//! Nothing here is a stable API. The public modules are so for rpack's own tests and fuzzers.
#![deny(unsafe_code)]

mod analysis;
pub mod app;
mod archive;
mod cache;
mod cli;
mod error;
mod formats;
#[allow(unsafe_code, reason = "it maps files into memory")]
mod host;
mod http;
mod jar;
pub mod jdk;
mod job;
mod layout;
mod link;
pub mod modules;
mod names;
mod native;
mod output;
mod pack;
mod parallel;
pub mod request;
mod sha256;
mod sign;
mod target;
mod template;
mod train;
mod tree;
mod ui;
mod versions;
mod wildcards;

pub use cli::{main, main_with_host_launcher};

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
