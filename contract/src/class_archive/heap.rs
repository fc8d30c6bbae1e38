//! Foresees whether HotSpot will compress its object pointers. An archive fits only one of the two ways.

use crate::options::search::{last_size, last_value};

/// Compressed pointers reach this many objects, less a little for the heap's alignment.
const ADDRESSABLE_OBJECTS: u64 = (4 << 30) - (4 << 20);
/// From this release on, an option that sizes the heap by the machine's memory may make it larger than that.
const FIRST_JAVA_THAT_EXCEEDS: u32 = 13;
const DEFAULT_OBJECT_ALIGNMENT: u64 = 8;
const DEFAULT_MAX_RAM_PERCENTAGE: f64 = 25.0;

/// `total_memory` is what this process may have, and is asked for only if it matters.
pub fn needs_wide_pointers(options: &[String], java: u32, total_memory: impl FnOnce() -> u64) -> bool {
    let alignment = last_size(options, &["-XX:ObjectAlignmentInBytes="]).unwrap_or(DEFAULT_OBJECT_ALIGNMENT);
    let addressable_bytes = ADDRESSABLE_OBJECTS.saturating_mul(alignment);

    let initial = last_size(options, &["-Xms", "-XX:InitialHeapSize=", "-XX:MinHeapSize="]);
    let maximum = last_size(options, &["-Xmx", "-XX:MaxHeapSize="]);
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
    memory as f64 * max_ram_percentage(options) / 100.0 > addressable_bytes as f64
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
