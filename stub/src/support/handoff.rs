//! What one launcher tells another that runs in its place.
//!
//! A single file hands over to its unpacked launcher, and a Windows launcher to its twin whose code
//! page is UTF-8. They use environment variables, which the second launcher removes at once.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use rpack_contract::record::Record;

use super::code_page::CodePage;
use crate::os::{self, EnvChanges};

const STARTED_FILE: &str = "_RPACK_STARTED_FILE";
const FOR_TWIN: &str = "_RPACK_TWIN";

/// Both fields are `None` in a launcher that the user started directly.
pub struct Handoff {
    /// The file that the user started.
    pub started_file: Option<PathBuf>,
    pub for_twin: Option<ForTwin>,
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

/// Reads what this process was told, and removes it from the environment.
pub fn take() -> Handoff {
    os::end_with_stand_in();
    Handoff {
        started_file: take_variable(STARTED_FILE).map(PathBuf::from),
        for_twin: take_variable(FOR_TWIN).and_then(|text| ForTwin::parse(&text)),
    }
}

fn take_variable(name: &str) -> Option<OsString> {
    let value = env::var_os(name)?;
    os::change_env(vec![(name.to_owned(), None)]);
    Some(value)
}
