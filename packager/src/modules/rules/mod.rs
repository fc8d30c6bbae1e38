//! Knows when an app needs modules that no class of it names: service providers, and those that options bring in.

mod outside_tools;
mod rule;
mod table;

pub use outside_tools::{FOR_OUTSIDE_TOOLS, ToolModule};
pub use rule::{Rule, Trigger};
pub use table::RULES;

use crate::app::scan::{Interests, MethodName};

/// Returns what the scan of an app must look out for, so that each trigger can be judged later.
pub fn interests() -> Interests {
    let mut words = Vec::new();
    let mut methods = Vec::new();
    let mut entries = Vec::new();
    for trigger in RULES.iter().flat_map(Rule::each_trigger) {
        match trigger {
            Trigger::Word(word) | Trigger::WordInDistribution(word) => words.push(word),
            Trigger::Method { class, name } => methods.push(MethodName { class, name }),
            Trigger::Entry(entry) => entries.push(entry),
            // The scan always notes these.
            Trigger::Class(_) | Trigger::ClassBehindScript(_) | Trigger::Tool(_) | Trigger::SignedJar => {}
            // These are not found in jars.
            Trigger::Module(_) | Trigger::JvmOption(_) | Trigger::Command(_) => {}
        }
    }
    Interests::new(words, methods, entries)
}
