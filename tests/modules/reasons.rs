//! Asks rpack why an app gets each of its modules.

use std::collections::BTreeMap;

use crate::support::{Jar, Sandbox, args};

/// Returns each module's reason, from `rpack inspect`.
pub fn reasons(sandbox: &Sandbox, jar: Jar, options: &[&str]) -> BTreeMap<String, String> {
    let report = sandbox.try_pack(args!["inspect", "--json", jar.save(sandbox.path("app.jar")), options]).ok();
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    let mut reasons = BTreeMap::new();
    for module in report["modules"].as_array().unwrap() {
        assert!(module["bytes"].as_u64().unwrap() > 0);
        reasons.insert(module["name"].as_str().unwrap().to_owned(), module["reason"].as_str().unwrap().to_owned());
    }
    reasons
}
