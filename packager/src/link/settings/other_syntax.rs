//! Takes the build machine's lines out of the settings files that are not in the `.properties` format.

use super::machine;
use super::removals::{Objection, Removal, Removals};
use crate::tree;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// Each line is `key = value`, as in the configuration of PKCS #11.
    Assignments,
    /// The file has OpenJ9's built-in options.
    VmOptions,
    /// The file is a security policy, whose statements end in `;` and may take several lines.
    Policy,
    /// The file is a template for passwords, which should hold nothing but comments.
    Passwords,
}

impl Syntax {
    pub fn of(file_name: &str) -> Option<Self> {
        match file_name {
            "jmxremote.password.template" | "snmp.acl.template" => Some(Self::Passwords),
            "options.default" => Some(Self::VmOptions),
            _ if tree::has_extension(file_name, &["cfg", "conf", "ini"]) => Some(Self::Assignments),
            _ if tree::has_extension(file_name, &["policy"]) => Some(Self::Policy),
            _ => None,
        }
    }

    /// Returns the file without its objectionable lines and its comments, or `None` if it needs no change.
    pub fn rewrite(self, bytes: &[u8], removals: &mut Removals) -> Option<Vec<u8>> {
        let mut kept = Vec::new();
        let mut is_in_removed_statement = false;
        for raw_line in bytes.split_inclusive(|&byte| byte == b'\n') {
            let line = String::from_utf8_lossy(raw_line.trim_ascii());
            if line.is_empty() || line.starts_with('#') || line.starts_with("//") {
                if machine::is_private_comment(&line) {
                    removals.add_private_comment();
                }
                continue;
            }
            if let Some(Removal { name, objection }) = self.removal_for(&line) {
                removals.add(name, objection);
            } else if !is_in_removed_statement {
                kept.extend(raw_line);
                continue;
            }
            is_in_removed_statement = self == Self::Policy && !line.contains(';');
        }
        if removals.is_empty() { None } else { Some(kept) }
    }

    /// Returns why the line must go, if it must.
    fn removal_for(self, line: &str) -> Option<Removal> {
        match self {
            Self::Assignments => removal_for_assignment(line),
            Self::VmOptions => {
                line.split_whitespace().filter_map(|word| word.strip_prefix("-D")).find_map(removal_for_assignment)
            }
            // No key store ships, so none can be named.
            Self::Policy if line.to_ascii_lowercase().starts_with("keystore") => {
                Some(Removal { name: "keystore".into(), objection: Objection::Outside })
            }
            Self::Policy => None,
            Self::Passwords => Some(Removal { name: "a line".into(), objection: Objection::Credential }),
        }
    }
}

fn removal_for_assignment(assignment: &str) -> Option<Removal> {
    let (key, value) = assignment.split_once('=')?;
    let objection = machine::objection_to(key.trim(), value.trim())?;
    Some(Removal { name: key.trim().to_owned(), objection })
}
