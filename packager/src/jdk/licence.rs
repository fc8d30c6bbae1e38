//! Oracle offers its own builds under licences that restrict handing them out, and OpenJDK under the GPL.

use std::io::Read;

use super::home::Home;

/// Where a runtime has its licence.
pub const FILES: [&str; 3] = ["legal/java.base/LICENSE", "LICENSE", "LICENSE.txt"];

/// From the titles of Oracle's licences, and from the addresses that some JDKs give in place of a text.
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
const TITLE_BYTES: u64 = 1000;

pub fn restricts_redistribution(home: &Home) -> bool {
    let mut titles = Vec::new();
    for file in FILES.iter().filter_map(|path| fs_err::File::open(home.path.join(path)).ok()) {
        let mut bytes = Vec::new();
        if file.take(TITLE_BYTES).read_to_end(&mut bytes).is_ok() {
            let words: Vec<String> =
                String::from_utf8_lossy(&bytes).split_whitespace().map(str::to_lowercase).collect();
            titles.push(words.join(" "));
        }
    }
    let has_mark = |mark: &str| titles.iter().any(|title| title.contains(mark));
    if home.field("BUILD_TYPE") == Some("commercial") || RESTRICTIVE_MARKS.into_iter().any(has_mark) {
        return true;
    }
    if !home.vendor().is_some_and(|vendor| vendor.starts_with("Oracle")) || has_mark(GPL_MARK) {
        return false;
    }
    // Distributions that remove the GPL's text keep the exception to it. Oracle calls only its own builds LTS.
    let is_long_term = home.field("JAVA_RUNTIME_VERSION").is_some_and(|version| version.contains("LTS"));
    is_long_term || !titles.is_empty() || !home.path.join("legal/java.base/ASSEMBLY_EXCEPTION").exists()
}
