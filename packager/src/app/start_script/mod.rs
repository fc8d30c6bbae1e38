//! Reads the `java` command out of a start script that a known generator wrote. It runs nothing.
//!
//! A generator fills in a few blanks of a template. `outline` takes the filled-in parts out of a script, and what is
//! left must have the fingerprint of a known template. So a script with one line of its own is not understood,
//! which is safe: such a script is kept, and run as it is.
//!
//! `gradle`, `appassembler` and `sbt` know the blanks, and what their templates do with them.

mod appassembler;
mod command;
mod gradle;
mod outline;
mod sbt;
mod script;
mod syntax;

use std::path::Path;

pub use command::{JavaCommand, Main};
use outline::Outline;
use script::Script;

struct Generator {
    /// A script with none of these texts is not this generator's.
    marks: &'static [&'static str],
    outline: fn(&Script) -> Outline,
    read: fn(&Script, &Outline) -> Option<JavaCommand>,
}

const GENERATORS: [Generator; 3] = [
    Generator { marks: &["DEFAULT_JVM_OPTS="], outline: gradle::outline, read: gradle::read },
    Generator { marks: &["-Dapp.repo="], outline: appassembler::outline, read: appassembler::read },
    Generator { marks: &["app_mainclass=", "APP_MAIN_CLASS=", " -main "], outline: sbt::outline, read: sbt::read },
];

/// `script` is the path from `root`, such as `bin/tool` or `bin/tool.bat`.
/// Returns `None` unless the launcher can do what the script does.
pub fn read(root: &Path, script: &str) -> Option<JavaCommand> {
    let script = Script::load(root, script)?;
    let generator = generator_of(&script)?;
    let outline = (generator.outline)(&script);
    if !outline.is_of_known_template() {
        return None;
    }
    (generator.read)(&script, &outline)
}

/// The text that `templates.txt` must list for this script to be read. It is `None` if no generator's marks are there.
pub fn fingerprint(root: &Path, script: &str) -> Option<String> {
    let script = Script::load(root, script)?;
    Some((generator_of(&script)?.outline)(&script).fingerprint())
}

fn generator_of(script: &Script) -> Option<&'static Generator> {
    GENERATORS.iter().find(|generator| generator.marks.iter().any(|mark| script.text.contains(mark)))
}
