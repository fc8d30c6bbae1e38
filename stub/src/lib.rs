//! The launcher of every rpack app, and the formats that the packager writes for it.

mod code_page;
pub mod digest;
pub mod dirs;
mod failure;
mod handoff;
mod home;
mod instance;
mod jvm;
pub mod jvm_cfg;
mod launch;
pub mod options;
mod os;
pub mod payload;
mod plan;
pub mod record;
mod report;
pub mod retry;
pub mod settings;
mod single_file;
mod splash;
pub mod stamp;
pub mod startup_cache;
mod task;
mod trace;
pub mod windows_args;
pub mod windows_paths;

pub use failure::Failure;

/// Removes what apps keep in `cache` and can make again.
pub fn clean_app_caches(cache: &std::path::Path) {
    startup_cache::remove_idle_slots(cache);
    single_file::remove_unpacked_files(cache);
    let _ = std::fs::remove_dir_all(cache.join("logs"));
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
