//! Looks for options among those that a VM gets.

use super::spelling::parse_size;

pub fn begins_with_any(option: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| option.starts_with(prefix))
}

/// Whether some option begins with one of the prefixes.
pub fn has_any(options: &[String], prefixes: &[&str]) -> bool {
    options.iter().any(|option| begins_with_any(option, prefixes))
}

/// What follows the prefix in the last option that has one of them.
pub fn last_value<'a>(options: &'a [String], prefixes: &[&str]) -> Option<&'a str> {
    options.iter().rev().find_map(|option| prefixes.iter().find_map(|prefix| option.strip_prefix(prefix)))
}

/// That value as a number of bytes.
pub fn last_size(options: &[String], prefixes: &[&str]) -> Option<u64> {
    parse_size(last_value(options, prefixes)?.as_bytes())
}
