//! Knows how `java` lets options and sizes be spelled, and how the VM needs them.

use bstr::{BString, ByteSlice};

use super::paths::option_with;

/// From this release on, `java` no longer knows several of its oldest options.
const FIRST_JAVA_WITHOUT_OLDEST_OPTIONS: u32 = 24;
/// From this release on, `java` passes some more on unchanged, and the VM refuses them.
const FIRST_JAVA_WITHOUT_NOVERIFY: u32 = 27;
/// These are `-Xss`, `-Xms` and `-Xmx` without their `X`.
const OLD_SIZE_OPTIONS: [&str; 3] = ["-ss", "-ms", "-mx"];

/// Turns a launcher's spelling into the VM's. Returns `None` for an option that has no effect.
pub fn for_vm(option: BString, java: u32) -> Option<BString> {
    if let Some(module_path) = option.strip_prefix(b"-p=") {
        return Some(option_with("--module-path=", module_path));
    }
    if OLD_SIZE_OPTIONS.iter().any(|old| option.starts_with(old.as_bytes())) {
        return Some(option_with("-X", option.strip_prefix(b"-")?));
    }
    let has_oldest_options = java < FIRST_JAVA_WITHOUT_OLDEST_OPTIONS;
    let renamed = match option.to_str().unwrap_or_default() {
        "-d64" | "--disable-@files" => return None,
        "-checksource" | "-cs" | "-noasyncgc" if has_oldest_options => return None,
        "-debug" if has_oldest_options => "-Xdebug",
        "-debug" => return None,
        "-noclassgc" | "-noverify" | "-verifyremote" if java >= FIRST_JAVA_WITHOUT_NOVERIFY => return Some(option),
        "-Xfuture" if has_oldest_options => "-Xverify:all",
        "-Xdiag" => "-Dsun.java.launcher.diag=true",
        "--show-module-resolution" => "-Djdk.module.showModuleResolution=true",
        "-verbosegc" => "-verbose:gc",
        "-noclassgc" => "-Xnoclassgc",
        "-verify" => "-Xverify:all",
        "-verifyremote" => "-Xverify:remote",
        "-noverify" => "-Xverify:none",
        _ => return Some(option),
    };
    Some(renamed.into())
}

/// Reads a number of bytes such as `512m`.
pub fn parse_size(text: &[u8]) -> Option<u64> {
    let (last, before_last) = text.split_last()?;
    let (digits, unit) = match last.to_ascii_lowercase() {
        b'k' => (before_last, 1 << 10),
        b'm' => (before_last, 1 << 20),
        b'g' => (before_last, 1 << 30),
        b't' => (before_last, 1 << 40),
        _ => (text, 1),
    };
    digits.to_str().ok()?.parse::<u64>().ok()?.checked_mul(unit)
}
