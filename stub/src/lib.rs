//! The launcher of every rpack app, and the formats that the packager writes for it.

mod code_page;
pub mod dirs;
mod failure;
mod handoff;
mod home;
mod instance;
mod jvm;
mod launch;
pub mod options;
mod os;
mod plan;
mod report;
mod single_file;
mod splash;
pub mod startup_cache;
mod task;
mod trace;
pub mod windows_args;
pub mod windows_paths;

pub use failure::Failure;

// Temporary, until the packager takes these from the contract crate.
pub use rpack_contract::cache::clean_app_caches;
pub use rpack_contract::executable::{payload, stamp};
pub use rpack_contract::options::jvm_cfg;
pub use rpack_contract::{digest, record, retry};
pub mod settings {
    pub use rpack_contract::app::layout::{PRIVATE_DIR, UTF8_LAUNCHER, settings_path as path};
    pub use rpack_contract::app::settings::*;
}

/// Runs the app, or the background task that this process was started for. Returns the exit status.
pub fn main() -> i32 {
    trace::start();
    if task::run_if_asked() {
        return 0;
    }
    launch::run()
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
