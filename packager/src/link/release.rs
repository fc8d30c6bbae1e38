//! Writes the runtime's `release` file, which tools read to learn what a Java installation is.

use super::settings::without_logins;
use crate::jdk::Jdk;
use crate::jdk::java_home::ReleaseField;
use crate::modules::Selection;

/// The JDK's fields whose keys begin with one of these are kept. They say what the runtime is, and where its
/// source is.
const KEPT_PREFIXES: [&str; 9] =
    ["IMPLEMENTOR", "JAVA_", "JVM_", "GRAALVM_", "OS_", "LIBC", "SOURCE", "BUILD_SOURCE", "BUILD_TYPE"];

pub fn text(jdk: &Jdk, selection: &Selection) -> String {
    let mut text = String::new();
    for ReleaseField { key, value } in &jdk.java_home.release {
        if KEPT_PREFIXES.iter().any(|prefix| key.starts_with(prefix)) {
            text += &line(key, value);
        }
    }
    if jdk.java_home.field("JAVA_VERSION").is_none() {
        text += &line("JAVA_VERSION", &jdk.java_home.version.to_string());
    }
    if !selection.is_empty() {
        let mut modules = Vec::new();
        for module in selection.keys() {
            add_after_its_dependencies(jdk, module, 0, &mut modules);
        }
        text += &line("MODULES", &modules.join(" "));
    }
    text
}

fn line(key: &str, value: &str) -> String {
    format!("{key}=\"{}\"\n", without_logins(value))
}

fn add_after_its_dependencies<'a>(jdk: &'a Jdk, module: &'a str, depth: usize, ordered: &mut Vec<&'a str>) {
    // Only modules that require each other in a circle get this deep.
    if depth >= jdk.modules.len() || ordered.contains(&module) {
        return;
    }
    for required in jdk.modules[module].info.needs() {
        add_after_its_dependencies(jdk, required, depth + 1, ordered);
    }
    ordered.push(module);
}
