//! Foresees whether HotSpot will compress its object pointers. An archive fits only one of the two ways.

use crate::options::parser::parse_size;

/// Compressed pointers reach this many objects, less a little for the heap's alignment.
const ADDRESSABLE_OBJECTS: u64 = (4 << 30) - (4 << 20);
/// From this release on, an option that sizes the heap by the machine's memory may exceed that reach.
const FIRST_JAVA_THAT_EXCEEDS: u32 = 13;

/// `total_memory` is what this process may have, and is asked for only if it matters.
pub fn needs_wide_pointers(options: &[String], java: u32, total_memory: impl FnOnce() -> u64) -> bool {
    let last = |names: &[&str]| {
        options.iter().rev().find_map(|option| names.iter().find_map(|name| option.strip_prefix(name)))
    };
    let size = |names: &[&str]| parse_size(last(names)?.as_bytes());
    let number = |name: &str| last(&[name])?.parse::<f64>().ok();
    let reach = ADDRESSABLE_OBJECTS.saturating_mul(size(&["-XX:ObjectAlignmentInBytes="]).unwrap_or(8));

    let initial = size(&["-Xms", "-XX:InitialHeapSize=", "-XX:MinHeapSize="]).unwrap_or(0);
    let maximum = size(&["-Xmx", "-XX:MaxHeapSize="]);
    if initial.max(maximum.unwrap_or(0)) > reach {
        return true;
    }
    let is_sized_by_memory = last(&["-XX:MaxRAM", "-XX:MinRAM", "-XX:InitialRAM"]).is_some();
    let asks_for_compression = options.iter().any(|option| option == "-XX:+UseCompressedOops");
    if maximum.is_some() || !is_sized_by_memory || asks_for_compression || java < FIRST_JAVA_THAT_EXCEEDS {
        return false;
    }
    let by_fraction = number("-XX:MaxRAMFraction=").map(|fraction| 100.0 / fraction);
    let percent = number("-XX:MaxRAMPercentage=").or(by_fraction).unwrap_or(25.0);
    let memory = size(&["-XX:MaxRAM="]).unwrap_or_else(total_memory);
    memory as f64 * percent / 100.0 > reach as f64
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
