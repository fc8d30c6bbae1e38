//! Lets the user find the launchers: in the Start menu, and on the `PATH`.

use super::database::row;
use super::installer::{APP_HOME, Installer, SETUP_COMPONENT, with_short_name};
use crate::layout::PlacedLauncher;
use crate::names::file_name;
use crate::target::Os;

/// A shortcut's description is cut to so many characters.
const LONGEST_DESCRIPTION: usize = 120;

pub fn add(installer: &mut Installer<'_>) {
    let launchers = &installer.layout.launchers;
    for (number, launcher) in launchers.iter().enumerate() {
        let is_main_launcher = number == 0;
        if is_main_launcher || launcher.gui {
            add_to_start_menu(installer, number, launcher);
        }
    }
    if launchers.iter().any(|launcher| !launcher.gui) {
        add_app_home_to_path(installer);
    }
}

fn add_to_start_menu(installer: &mut Installer<'_>, number: usize, launcher: &PlacedLauncher) {
    let description: String = installer.layout.about.summary().chars().take(LONGEST_DESCRIPTION).collect();
    // The column for the target is short, and a property has room for any name.
    let id = format!("S{number}");
    installer.set_property(&id, &launcher.path);
    row!(
        installer.database,
        Shortcut {
            Shortcut: id.as_str(),
            Directory_: "ProgramMenuFolder",
            Name: with_short_name(number, &file_name(&launcher.title, Os::Windows)),
            Component_: SETUP_COMPONENT,
            Target: format!("[{APP_HOME}][{id}]"),
            Description: description,
            WkDir: APP_HOME,
        }
    );
}

fn add_app_home_to_path(installer: &mut Installer<'_>) {
    // `=` sets the variable on install and `-` takes the folder out on removal. `[~]` is the value that was there.
    let value = format!("[~];[{APP_HOME}]");
    row!(
        installer.database,
        Environment { Environment: "Path", Name: "=-PATH", Value: value, Component_: SETUP_COMPONENT }
    );
}
