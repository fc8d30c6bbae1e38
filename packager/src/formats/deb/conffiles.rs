//! The control files by which an upgrade keeps edits.
//!
//! dpkg does that for a file that is a conffile in both versions. The scripts do it for the others:
//! a file that becomes a conffile, of which dpkg cannot tell whether it was edited; one that is
//! dropped, which dpkg would leave behind; and one whose name cannot be in the list.

use anyhow::Result;
use minijinja::context;
use rpack_contract::app::layout::CONFIG_FOLDER_NAMES;

use crate::formats::linux_install::Install;
use crate::template;
use crate::tree::{self, Tree};

const SCRIPTS: [(&str, &str); 4] = [
    ("preinst", include_str!("preinst")),
    ("postinst", include_str!("postinst")),
    ("prerm", include_str!("prerm")),
    ("postrm", include_str!("postrm")),
];

pub fn add(control: &mut Tree, install: &Install) -> Result<()> {
    let (conffiles, unlisted): (Vec<_>, Vec<_>) = install.config_files.iter().partition(|path| can_be_listed(path));
    if !conffiles.is_empty() {
        control.put("conffiles", lines(conffiles.iter().copied()));
    }

    // An options file has been a conffile in every release of rpack, so an app with no more needs no scripts.
    let is_plain_options_file =
        |path: &String| can_be_listed(path) && tree::parent(path) == install.home && path.ends_with(".vmoptions");
    if install.config_files.iter().all(is_plain_options_file) {
        return Ok(());
    }
    let folder_patterns = CONFIG_FOLDER_NAMES.map(|name| format!("*/{name}/*")).join(" | ");
    let values = context! {
        home => quote(&format!("/{}", install.home)),
        conffiles => quote(&format!("\n{}", lines(conffiles))),
        config_files => quote(&format!("\n{}", lines(&install.config_files))),
        unlisted => quote(&format!("\n{}", lines(unlisted))),
        folder_patterns => folder_patterns,
    };
    for (name, script) in SCRIPTS {
        control.put_executable(name, template::render(script.trim_end(), values.clone())?);
    }
    Ok(())
}

/// lintian takes each word of a line but the last for a flag, and finds no file whose name is not ASCII.
fn can_be_listed(path: &str) -> bool {
    path.bytes().all(|byte| byte.is_ascii_graphic())
}

fn lines<'a>(paths: impl IntoIterator<Item = &'a String>) -> String {
    paths.into_iter().map(|path| format!("/{path}\n")).collect()
}

/// As one word of a shell script.
fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
