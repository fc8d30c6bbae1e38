//! Compares what rpack prints with the files in `tests/snapshots/`.

use super::jdks::Jdk;
use super::sandbox::Sandbox;

/// Compares `text` with `snapshots/<name>.snap`, with paths, versions, sizes and times masked.
pub fn assert_snapshot(sandbox: &Sandbox, name: &str, text: &str) {
    let jdk_dir = dunce::canonicalize(&Jdk::newest().dir).unwrap();
    let masked = text
        .replace(&format!("{}{}", sandbox.root().display(), std::path::MAIN_SEPARATOR), "")
        .replace(jdk_dir.to_str().unwrap(), "<jdk>");
    let mut settings = insta::Settings::clone_current();
    settings.add_filter(&format!(r"Java {}(\.\d+)*", Jdk::newest().feature), "Java <version>");
    settings.add_filter(r" *\d+\.\d+ (MB|s)\b", " <number> $1");
    settings.add_filter(r", \d+ modules?\b", ", <number> modules");
    settings.add_filter(r", needs glibc [\d.]+|\.exe\b", "");
    settings.add_filter(r"(?m)(^note:|MB,) (linux|windows|macos)-\w+", "$1 <host>");
    settings.add_filter(r"\b(out|tool|taken)\\", "$1/");
    settings.add_filter(r"(?m): [^:]+ \(os error \d+\)$", ": <os error>");
    settings.set_snapshot_path("../snapshots");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, masked));
}
