//! Holds all that is known of an app once it has been read.

use rpack_java_files::manifest::Manifest;

use super::class_path::OutsideFolder;
use super::code::Code;
use super::copies::Copies;
use super::distribution::ScriptWords;
use super::module_names::MainModule;
use super::scan::Findings;
use super::sources::Sources;
use crate::tree::Tree;

/// Each path that is a string here starts at the app home.
pub struct App {
    pub sources: Sources,
    /// The jars and class folders, in the order in which Java searches them: the class path, then the module path.
    /// There is at least one, unless the app starts by a script.
    pub code: Vec<Code>,
    /// The index in `code` of the app's own jar.
    pub(super) main_index: usize,
    /// The class path that the launcher gives to Java. Manifests lead to the rest of it.
    pub class_path: Vec<String>,
    pub module_path: Vec<String>,
    /// A `Class-Path` names these places, but nothing ships there. Java would load what a user puts there later.
    pub empty_places: Vec<String>,
    /// The places of the libraries that are likely to change with each build of the app.
    pub changing_code: Vec<String>,
    /// This is `None` if the app starts from the class path.
    pub main_module: Option<MainModule>,
    /// The manifest that `java -jar` would obey. It is empty if the app starts as a module or has no main jar.
    pub manifest: Manifest,
    /// All files of the app that ship, the code among them.
    pub files: Tree,
    pub copies: Copies,
    pub outside_folders: Vec<OutsideFolder>,
    /// What the scan found in the code and in all other jars.
    pub findings: Findings,
    /// Half of the jars that are on no class path need this release of Java, or a later one. That is all that can be
    /// told of what a script will start.
    pub(super) usual_java_release: u32,
}

impl App {
    /// Returns the jar that was given as the app. Without one, it is the code that has the main class.
    /// An app that starts by a script has none.
    pub fn main_code(&self) -> Option<&Code> {
        self.code.get(self.main_index)
    }

    /// Names the app's own code in a message.
    pub(super) fn shown(&self) -> String {
        match (&self.sources.whole, self.main_code()) {
            (Some(whole), _) => whole.distribution.shown.clone(),
            (None, code) => code.map(|code| code.source.display().to_string()).unwrap_or_default(),
        }
    }

    /// Returns `None` unless some launcher runs a script.
    pub fn script_words(&self) -> Option<&ScriptWords> {
        self.sources.whole.as_ref()?.script_words.as_ref()
    }

    pub fn on_module_path(&self) -> &[Code] {
        &self.code[self.code.len() - self.module_path.len()..]
    }

    /// Returns the names of the modules on the module path.
    pub fn app_modules(&self) -> impl Iterator<Item = String> {
        self.on_module_path().iter().filter_map(Code::module_name)
    }
}
