//! The settings of this crate's property tests.

use proptest::test_runner::{Config, RngSeed};

/// A fixed seed makes every run try the same cases.
pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
