//! What one launcher tells another that runs in its place.
//!
//! A single file hands over to its unpacked launcher, and a Windows launcher to its twin whose code
//! page is UTF-8. A launcher may start itself again, and one that runs a script has options for the
//! runtime's `java`. They use environment variables, which the second launcher removes before the app runs.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use bstr::{BString, ByteSlice};
use rpack_contract::record::Record;

use super::code_page::CodePage;
use crate::os::{self, EnvChanges};

const STARTED_FILE: &str = "_RPACK_STARTED_FILE";
const FOR_TWIN: &str = "_RPACK_TWIN";
const RESTARTED: &str = "_RPACK_RESTARTED";
const SCRIPT_OPTIONS: &str = "_RPACK_SCRIPT_OPTIONS";
const SCRIPT_OPTIMIZES: &str = "_RPACK_SCRIPT_OPTIMIZES";
/// This is ASCII's unit separator, which neither a shell nor cmd.exe changes.
const OPTION_SEPARATOR: &str = "\x1f";

/// All of this is empty in a launcher that the user started directly.
pub struct Handoff {
    /// The file that the user started.
    pub started_file: Option<PathBuf>,
    pub for_twin: Option<ForTwin>,
    /// The launcher has started itself again. The system may have dropped the variables that it did that for.
    pub is_restarted: bool,
}

/// One UTF-8 twin serves all of an app's launchers, so it is told which one it stands for.
#[derive(Clone, Copy)]
pub struct ForTwin {
    pub launcher_index: u32,
    pub is_windowed: bool,
    pub system_code_page: CodePage,
}

impl ForTwin {
    fn to_text(self) -> String {
        let mut record = Record::default();
        record.put("index", self.launcher_index);
        record.put("windowed", self.is_windowed);
        record.put("code-page", self.system_code_page.0);
        record.to_string()
    }

    fn parse(text: &OsStr) -> Option<Self> {
        let record = Record::parse(text.to_str()?).ok()?;
        Some(Self {
            launcher_index: record.optional("index")?,
            is_windowed: record.optional("windowed")?,
            system_code_page: CodePage(record.optional("code-page")?),
        })
    }
}

pub fn to_unpacked_launcher(started_file: &Path) -> EnvChanges {
    vec![(STARTED_FILE.to_owned(), Some(started_file.into()))]
}

pub fn to_twin(started_file: &Path, for_twin: ForTwin) -> EnvChanges {
    vec![(STARTED_FILE.to_owned(), Some(started_file.into())), (FOR_TWIN.to_owned(), Some(for_twin.to_text().into()))]
}

pub fn to_restarted_launcher(started_file: &Path) -> EnvChanges {
    vec![(STARTED_FILE.to_owned(), Some(started_file.into())), (RESTARTED.to_owned(), Some("true".into()))]
}

/// The options pass through the script to each `java` that it runs.
pub fn to_java_command(options: &[BString], optimizes_startup: bool) -> EnvChanges {
    let text = os::text_from_bytes(&bstr::join(OPTION_SEPARATOR, options));
    vec![
        (SCRIPT_OPTIONS.to_owned(), if options.is_empty() { None } else { Some(text) }),
        (SCRIPT_OPTIMIZES.to_owned(), if optimizes_startup { Some("true".into()) } else { None }),
    ]
}

pub fn script_optimizes_startup() -> bool {
    env::var_os(SCRIPT_OPTIMIZES).is_some()
}

/// What [`to_java_command`] was given. It stays in the environment, since a UTF-8 twin needs it too.
pub fn script_options() -> Vec<BString> {
    let Some(text) = env::var_os(SCRIPT_OPTIONS) else { return Vec::new() };
    text.as_encoded_bytes().split_str(OPTION_SEPARATOR).map(BString::from).collect()
}

/// The options are for the JVMs that the script starts, and not for those that they start in turn.
pub fn forget_script_options() {
    take_variable(SCRIPT_OPTIONS);
    take_variable(SCRIPT_OPTIMIZES);
}

/// Reads what this process was told, and removes it from the environment.
pub fn take() -> Handoff {
    os::end_with_stand_in();
    Handoff {
        started_file: take_variable(STARTED_FILE).map(PathBuf::from),
        for_twin: take_variable(FOR_TWIN).and_then(|text| ForTwin::parse(&text)),
        is_restarted: take_variable(RESTARTED).is_some(),
    }
}

fn take_variable(name: &str) -> Option<OsString> {
    let value = env::var_os(name)?;
    os::change_env(vec![(name.to_owned(), None)]);
    Some(value)
}
