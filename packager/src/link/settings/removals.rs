//! Notes what was taken out of a settings file, for the warning that the user gets.

use std::collections::BTreeSet;
use std::fmt;

/// Why a setting must not ship.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Objection {
    Credential,
    Proxy,
    Outside,
    /// The setting includes a file that is not there.
    Missing,
}

impl fmt::Display for Objection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Credential => "a credential",
            Self::Proxy => "this machine's proxy",
            Self::Outside => "it points outside the app",
            Self::Missing => "no such file is on this machine",
        })
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Removal {
    /// The setting's key, or words such as "a comment". A value could be a secret, and is never shown.
    pub name: String,
    pub objection: Objection,
}

/// What was taken out of one file.
#[derive(Default)]
pub struct Removals(BTreeSet<Removal>);

impl Removals {
    pub fn add(&mut self, name: String, objection: Objection) {
        self.0.insert(Removal { name, objection });
    }

    pub fn add_private_comment(&mut self) {
        self.add("a comment".into(), Objection::Credential);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns an indented line for each removal from the file at `path`.
    pub fn report(&self, path: &str) -> String {
        self.0.iter().map(|Removal { name, objection }| format!("\n  {path}: {name} ({objection})")).collect()
    }
}
