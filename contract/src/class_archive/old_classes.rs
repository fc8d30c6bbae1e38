//! Finds the classes that the JVM has left out of an archive because they were compiled for Java 5 or earlier.
//!
//! Common libraries still are, such as ASM and picocli. Java 25 can archive such a class only if it has not
//! linked it, and it links every class that a hint is about. So they get in once their hints are dropped.

use std::collections::BTreeSet;

use bstr::ByteSlice;

const OWN_REASONS: [&str; 2] = ["Old class", "Unlinked class"];
/// Linking a class also links its parents. These reasons have other causes too, such as a signed jar.
const INHERITED_REASONS: [&str; 2] = ["super class", "interface"];

/// `log` is what the JVM printed while it made the archive.
pub fn named_in(log: &[u8]) -> BTreeSet<String> {
    let mut classes = BTreeSet::new();
    if !OWN_REASONS.iter().any(|reason| log.contains_str(reason)) {
        return classes;
    }
    for line in log.lines() {
        if let Some((_, rest)) = line.split_once_str("Skipping ")
            && let Some((class, reason)) = rest.split_once_str(": ")
            && OWN_REASONS.iter().chain(&INHERITED_REASONS).any(|known| reason.starts_with(known.as_bytes()))
        {
            classes.insert(class.to_str_lossy().into_owned());
        }
    }
    classes
}
