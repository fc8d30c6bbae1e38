//! What one launcher tells another that runs in its place: a single file its unpacked launcher, and
//! a Windows launcher its twin whose code page is UTF-8. The second removes the variables at once.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::code_page::CodePage;
use crate::os::{self, EnvChanges};
use crate::record::Record;

const STARTED_FILE: &str = "_RPACK_STARTED_FILE";
const FOR_TWIN: &str = "_RPACK_TWIN";

pub struct Handoff {
    /// The file that the user started.
    pub started_file: Option<PathBuf>,
    pub for_twin: Option<ForTwin>,
}

/// One twin serves all of an app's launchers, so it is told which one it stands for.
#[derive(Clone, Copy)]
pub struct ForTwin {
    pub index: u32,
    pub is_windowed: bool,
    pub system_code_page: CodePage,
}

pub fn from_single_file(started_file: &Path) -> EnvChanges {
    vec![(STARTED_FILE.to_owned(), Some(started_file.into()))]
}

pub fn to_twin(started_file: &Path, twin: ForTwin) -> EnvChanges {
    let mut record = Record::default();
    record.put("index", twin.index).put("windowed", twin.is_windowed).put("code-page", twin.system_code_page.0);
    let mut changes = from_single_file(started_file);
    changes.push((FOR_TWIN.to_owned(), Some(record.to_string().into())));
    changes
}

pub fn take() -> Handoff {
    os::end_with_stand_in();
    let for_twin = |text: OsString| {
        let record = Record::parse(text.to_str()?).ok()?;
        Some(ForTwin {
            index: record.optional("index")?,
            is_windowed: record.optional("windowed")?,
            system_code_page: CodePage(record.optional("code-page")?),
        })
    };
    Handoff {
        started_file: take_variable(STARTED_FILE).map(PathBuf::from),
        for_twin: take_variable(FOR_TWIN).and_then(for_twin),
    }
}

fn take_variable(name: &str) -> Option<OsString> {
    let value = env::var_os(name)?;
    os::change_env(vec![(name.to_owned(), None)]);
    Some(value)
}
