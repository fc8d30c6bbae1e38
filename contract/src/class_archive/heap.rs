//! Foresees the heap that HotSpot will make, as far as an archive depends on it.
//!
//! An archive fits either compressed object pointers or wide ones. One with linked classes also needs room
//! for its objects from the start, or the VM ends.

use crate::options::search::{has_any, last_size, last_value};
use crate::os;

/// Compressed pointers reach this many objects, less a little for the heap's alignment.
const ADDRESSABLE_OBJECTS: u64 = (4 << 30) - (4 << 20);
/// From this release on, an option that sizes the heap by the machine's memory may make it larger than that.
const FIRST_JAVA_THAT_EXCEEDS: u32 = 13;
const DEFAULT_OBJECT_ALIGNMENT: u64 = 8;
const DEFAULT_MAX_RAM_PERCENTAGE: f64 = 25.0;
/// An archive with linked classes is made only if it loads into a heap of this size.
pub(super) const LEAST_FOR_LINKED: u64 = 32 << 20;
/// Up to Java 25, HotSpot starts with this share of the memory. Later it starts with next to nothing.
const INITIAL_SHARE: u64 = 64;
const LARGEST_INITIAL_SIZE: u64 = 512 << 20;

const INITIAL_SIZE: [&str; 2] = ["-Xms", "-XX:InitialHeapSize="];
const MAXIMUM_SIZE: [&str; 2] = ["-Xmx", "-XX:MaxHeapSize="];
/// These shape the first heap in other ways, which may leave little of it to the old generation.
const OTHER_SHAPING: [&str; 7] =
    ["-Xmn", "-XX:NewSize", "-XX:MaxNewSize", "-XX:NewRatio", "-XX:OldSize", "-XX:InitialRAM", "-XX:MinHeapSize"];

/// The option that gives `--optimize startup` a first heap with room for linked classes and for a short run's
/// garbage. There is none if the user shapes that heap, or allows no such heap.
pub fn initial_size_option(options: &[String]) -> Option<String> {
    Some(format!("-XX:InitialHeapSize={}k", own_initial_size(options)? >> 10))
}

fn own_initial_size(options: &[String]) -> Option<u64> {
    if has_any(options, &INITIAL_SIZE) || has_any(options, &OTHER_SHAPING) {
        return None;
    }
    let memory = last_size(options, &["-XX:MaxRAM="]).unwrap_or_else(|| total_memory(options));
    let maximum = last_size(options, &MAXIMUM_SIZE).unwrap_or_else(|| share_for_heap(memory, options) as u64);
    let size = (memory / INITIAL_SHARE).clamp(LEAST_FOR_LINKED, LARGEST_INITIAL_SIZE).min(maximum);
    if size < LEAST_FOR_LINKED { None } else { Some(size) }
}

/// This counts on [`initial_size_option`], whether or not it is among the options yet.
pub(super) fn has_room_for_linked(options: &[String]) -> bool {
    let initial = last_size(options, &INITIAL_SIZE).or_else(|| own_initial_size(options));
    !has_any(options, &OTHER_SHAPING) && initial.is_some_and(|size| size >= LEAST_FOR_LINKED)
}

/// The memory by which a JVM with these options sizes its heap.
pub(super) fn total_memory(options: &[String]) -> u64 {
    let physical = os::physical_memory();
    if options.iter().any(|option| option == "-XX:-UseContainerSupport") {
        return physical;
    }
    os::memory_limit().map_or(physical, |limit| limit.min(physical))
}

/// `total_memory` is what this process may have, and is asked for only if it matters.
pub(super) fn needs_wide_pointers(options: &[String], java: u32, total_memory: impl FnOnce() -> u64) -> bool {
    let alignment = last_size(options, &["-XX:ObjectAlignmentInBytes="]).unwrap_or(DEFAULT_OBJECT_ALIGNMENT);
    let addressable_bytes = ADDRESSABLE_OBJECTS.saturating_mul(alignment);

    let initial = last_size(options, &["-Xms", "-XX:InitialHeapSize=", "-XX:MinHeapSize="]);
    let maximum = last_size(options, &MAXIMUM_SIZE);
    if initial.unwrap_or(0) > addressable_bytes {
        return true;
    }
    if let Some(maximum) = maximum {
        return maximum > addressable_bytes;
    }
    let is_sized_by_memory = last_value(options, &["-XX:MaxRAM", "-XX:MinRAM", "-XX:InitialRAM"]).is_some();
    let asks_for_compression = options.iter().any(|option| option == "-XX:+UseCompressedOops");
    if !is_sized_by_memory || asks_for_compression || java < FIRST_JAVA_THAT_EXCEEDS {
        return false;
    }
    let memory = last_size(options, &["-XX:MaxRAM="]).unwrap_or_else(total_memory);
    share_for_heap(memory, options) > addressable_bytes as f64
}

fn share_for_heap(memory: u64, options: &[String]) -> f64 {
    memory as f64 * max_ram_percentage(options) / 100.0
}

fn max_ram_percentage(options: &[String]) -> f64 {
    let number = |prefix: &str| last_value(options, &[prefix])?.parse::<f64>().ok();
    if let Some(percentage) = number("-XX:MaxRAMPercentage=") {
        return percentage;
    }
    number("-XX:MaxRAMFraction=").map_or(DEFAULT_MAX_RAM_PERCENTAGE, |fraction| 100.0 / fraction)
}

#[cfg(test)]
mod tests {
    fn is_wide(line: &str, java: u32, gigabytes: u64) -> bool {
        let options: Vec<String> = line.split(' ').map(str::to_owned).collect();
        super::needs_wide_pointers(&options, java, || gigabytes << 30)
    }

    #[test]
    fn a_share_of_a_large_machine_needs_wide_pointers() {
        assert!(is_wide("-XX:MaxRAMPercentage=75.0", 21, 64));
        assert!(is_wide("-XX:InitialRAMPercentage=5", 21, 256));
        assert!(!is_wide("-XX:MaxRAMPercentage=75.0", 21, 32));
        assert!(!is_wide("-XX:MaxRAMPercentage=75.0", 11, 64));
        assert!(!is_wide("-XX:MaxRAMPercentage=75.0 -Xmx1g", 21, 64));
        assert!(!is_wide("-Da=b", 21, 1024));
    }

    #[test]
    fn a_size_that_is_given_counts_by_the_alignment() {
        assert!(is_wide("-Xms40g", 21, 8));
        assert!(!is_wide("-Xmx31g", 21, 8));
        assert!(!is_wide("-Xmx40g -XX:ObjectAlignmentInBytes=16", 21, 8));
    }
}
