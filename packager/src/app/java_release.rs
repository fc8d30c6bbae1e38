//! Tells which release of Java the app's classes need, and refuses one that is too old for them.

use anyhow::Result;
use rpack_java_files::class_file::ClassFile;

use super::classes::Classes;
use super::contents::App;
use super::spring_boot;
use crate::error::fail;
use crate::request::Launcher;
use crate::ui;

impl App {
    /// Returns the Java release that the launcher's main class needs.
    ///
    /// It is 0 if the class is missing or malformed, which [`Self::entry_point`] reports later.
    pub fn java_needed(&self, launcher: &Launcher) -> Result<u32> {
        if self.sources.starts_by_script() {
            return Ok(self.usual_java_release);
        }
        let class = self.main_class(launcher)?.replace('.', "/");
        let Some(found) = Classes::unversioned(&self.code).find(&class)? else { return Ok(0) };
        Ok(ClassFile::parse(&found.bytes).map_or(0, |class| class.java_release))
    }
}

/// Fails if `main_class`, whose name has slashes, leads to a class that is too new for the release `java`.
///
/// Any other such class gives only a warning. Libraries often hold a few that they load only where they can.
pub fn check(app: &App, classes: &Classes<'_>, main_class: &str, java: u32) -> Result<()> {
    let Some(newest) = &app.findings.newest_class else { return Ok(()) };
    if newest.java_release <= java {
        return Ok(());
    }
    let mut roots = vec![main_class.to_owned()];
    if let Some(class) = spring_boot::start_class(&app.manifest) {
        roots.push(format!("{}{}", spring_boot::CLASSES_FOLDER, class.replace('.', "/")));
    }
    for root in roots {
        if let Some(class) = classes.first_too_new(&root)? {
            let needed = class.java_release;
            fail!("{} in {} needs Java {needed}, and the JDK is Java {java}", class.name, class.source.display();
                  "choose a newer one: --jdk {needed}, or its folder");
        }
    }
    warn_of_newest_class(app, java);
    Ok(())
}

/// Fails if most of the jars that a script may start are too new for the release `java`.
pub fn check_for_script(app: &App, java: u32) -> Result<()> {
    let needed = app.usual_java_release;
    if needed > java {
        fail!("most jars of {} need Java {needed}, and the JDK is Java {java}", app.shown();
              "choose a newer one: --jdk {needed}, or its folder");
    }
    warn_of_newest_class(app, java);
    Ok(())
}

fn warn_of_newest_class(app: &App, java: u32) {
    let Some(newest) = app.findings.newest_class.as_ref().filter(|class| class.java_release > java) else { return };
    ui::warn(format_args!(
        "{} needs Java {}, and the JDK is Java {java}. The app will fail if it loads that class.",
        newest.entry, newest.java_release
    ));
}
