//! Takes out of the runtime's settings files what belongs to the build machine: credentials, proxies,
//! and paths outside the app. A file with none of these keeps its bytes. One with some also loses its
//! comments, since whoever edited it may have left notes there.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::machine_settings::{self, Objection};
use super::properties::{self, Properties, Setting};
use super::security_settings::{self, Includes};
use crate::jdk::Jdk;
use crate::tree::{self, Tree};
use crate::ui;

/// These files list the places where systems usually have things, and do without those that are missing.
const SYSTEM_TABLES: [&str; 2] = ["fontconfig", "content-types"];

/// The settings that were taken out of one file, by name. Their values are never shown.
pub type Removed = BTreeSet<(String, Objection)>;

/// Returns the real paths of the files whose settings are now part of `java.security`.
pub fn make_portable(runtime: &mut Tree, jdk: &Jdk, vm_options: &[String]) -> Result<BTreeSet<PathBuf>> {
    let mut includes = Includes::new(jdk, vm_options);
    let mut report = String::new();
    for (path, file) in runtime.files.iter_mut().filter(|(path, _)| !path.starts_with("legal/")) {
        let name = tree::file_name(path);
        let mut removed = Removed::new();
        let rewritten = if tree::has_extension(name, &["properties", "security"]) {
            let original = Properties::parse(&file.content.bytes()?);
            let mut settings = original.settings.clone();
            if name == "java.security" {
                settings = includes.inline(settings, &jdk.home.path.join(path), &mut removed)?;
                security_settings::remove_native_providers(&mut settings, &mut removed);
            }
            let checks_paths = !SYSTEM_TABLES.iter().any(|table| name.starts_with(table));
            remove_objectionable(&mut settings, checks_paths, &mut removed);
            if name == "java.security" && !removed.is_empty() {
                security_settings::close_gaps(&mut settings);
            }
            if original.comments.iter().any(|comment| machine_settings::is_private_comment(comment)) {
                removed.insert(("a comment".into(), Objection::Credential));
            }
            if settings == original.settings && removed.is_empty() {
                continue;
            }
            properties::write(&settings).into_bytes()
        } else if let Some(syntax) = Syntax::of(name) {
            let kept = syntax.without_objectionable_lines(&file.content.bytes()?, &mut removed);
            if removed.is_empty() {
                continue;
            }
            kept
        } else {
            continue;
        };
        file.content = rewritten.into();
        report.extend(removed.iter().map(|(key, objection)| format!("\n  {path}: {key} ({objection})")));
    }
    if !report.is_empty() {
        ui::warn(format_args!("left out of the settings of {}:{report}", jdk.home.path.display()));
    }
    Ok(includes.inlined)
}

fn remove_objectionable(settings: &mut Vec<Setting>, checks_paths: bool, removed: &mut Removed) {
    for setting in std::mem::take(settings) {
        match objection_to(&setting.key, &setting.value) {
            Some(objection) if checks_paths || objection != Objection::Outside => {
                removed.insert((setting.key, objection));
            }
            _ => settings.push(setting),
        }
    }
}

fn objection_to(key: &str, value: &str) -> Option<Objection> {
    match machine_settings::private(key, value) {
        None if machine_settings::points_outside(value) => Some(Objection::Outside),
        objection => objection,
    }
}

/// The settings files that are not in the `.properties` format.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Syntax {
    /// `key = value`, as for PKCS #11.
    Assignments,
    /// OpenJ9's built-in options.
    VmOptions,
    Policy,
    /// A template for passwords, which should hold nothing but comments.
    Passwords,
}

impl Syntax {
    fn of(file: &str) -> Option<Self> {
        match file {
            "jmxremote.password.template" | "snmp.acl.template" => Some(Self::Passwords),
            "options.default" => Some(Self::VmOptions),
            _ if tree::has_extension(file, &["cfg", "conf", "ini"]) => Some(Self::Assignments),
            _ if tree::has_extension(file, &["policy"]) => Some(Self::Policy),
            _ => None,
        }
    }

    fn without_objectionable_lines(self, bytes: &[u8], removed: &mut Removed) -> Vec<u8> {
        let mut kept = Vec::new();
        let mut is_in_removed_statement = false;
        for raw_line in bytes.split_inclusive(|&byte| byte == b'\n') {
            let line = String::from_utf8_lossy(raw_line.trim_ascii());
            if line.is_empty() || line.starts_with('#') || line.starts_with("//") {
                if machine_settings::is_private_comment(&line) {
                    removed.insert(("a comment".into(), Objection::Credential));
                }
                continue;
            }
            let objection = self.objection_to_line(&line);
            if objection.is_none() && !is_in_removed_statement {
                kept.extend(raw_line);
                continue;
            }
            removed.extend(objection);
            is_in_removed_statement = self == Self::Policy && !line.contains(';');
        }
        kept
    }

    fn objection_to_line(self, line: &str) -> Option<(String, Objection)> {
        let to_assignment = |assignment: &str| {
            let (key, value) = assignment.split_once('=')?;
            Some((key.trim().to_owned(), objection_to(key.trim(), value.trim())?))
        };
        match self {
            Self::Assignments => to_assignment(line),
            Self::VmOptions => {
                line.split_whitespace().filter_map(|word| word.strip_prefix("-D")).find_map(to_assignment)
            }
            // No key store ships, so none can be named.
            Self::Policy if line.to_ascii_lowercase().starts_with("keystore") => {
                Some(("keystore".into(), Objection::Outside))
            }
            Self::Policy => None,
            Self::Passwords => Some(("a line".into(), Objection::Credential)),
        }
    }
}
