//! Tells whether a JDK may be handed out. Oracle offers its own builds under licences that restrict that, and
//! OpenJDK under the GPL.

use std::io::Read;
use std::path::Path;

use super::java_home::JavaHome;

/// This says in a message why a JDK should not ship.
pub const RESTRICTED: &str = "Oracle's licence for it restricts handing it out";

/// A JDK has its licence in one of these files.
pub const FILES: [&str; 3] = ["legal/java.base/LICENSE", "LICENSE", "LICENSE.txt"];

/// These come from the titles of Oracle's licences, and from the addresses that some JDKs give in place of a text.
const RESTRICTIVE_MARKS: [&str; 8] = [
    "no-fee terms",
    "free terms and conditions",
    "oracle technology network license",
    "binary code license",
    "java.com/license",
    "java.com/otnlicense",
    "java.com/bc_license",
    "java.com/freeuselicense",
];
const GPL_MARK: &str = "general public license";
/// A licence's title is within this many bytes of its start.
const TITLE_BYTES: u64 = 1000;

pub fn restricts_redistribution(java_home: &JavaHome) -> bool {
    let titles: Vec<String> = FILES.iter().filter_map(|file| read_title(&java_home.path.join(file))).collect();
    let has_mark = |mark: &str| titles.iter().any(|title| title.contains(mark));
    if java_home.field("BUILD_TYPE") == Some("commercial") || RESTRICTIVE_MARKS.into_iter().any(has_mark) {
        return true;
    }
    let is_from_oracle = java_home.vendor().is_some_and(|vendor| vendor.starts_with("Oracle"));
    if !is_from_oracle || has_mark(GPL_MARK) {
        return false;
    }
    // Oracle calls only its own builds LTS.
    let is_called_lts = java_home.full_version().is_some_and(|version| version.contains("LTS"));
    // Distributions that remove the GPL's text keep the exception to it.
    let had_gpl_removed = titles.is_empty() && java_home.path.join("legal/java.base/ASSEMBLY_EXCEPTION").exists();
    is_called_lts || !had_gpl_removed
}

/// Returns the start of a file in lower case, with single spaces between its words.
fn read_title(file: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    fs_err::File::open(file).ok()?.take(TITLE_BYTES).read_to_end(&mut bytes).ok()?;
    let words: Vec<String> = String::from_utf8_lossy(&bytes).split_whitespace().map(str::to_lowercase).collect();
    Some(words.join(" "))
}
