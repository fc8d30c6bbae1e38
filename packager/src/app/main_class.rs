//! Works out which class a launcher starts.

use anyhow::Result;
use rpack_java_files::manifest::MAIN_CLASS;

use super::contents::App;
use super::module_names::MainModule;
use super::scan::Scan;
use crate::error::fail;
use crate::request::Launcher;

impl App {
    /// Returns the launcher's main class, with dots in its name. It is not yet known to exist.
    pub(super) fn main_class(&self, launcher: &Launcher) -> Result<String> {
        if let Some(class) = launcher.main_class.as_ref().or(self.sources.main_class.as_ref()) {
            return Ok(with_dots(class));
        }
        match &self.main_module {
            Some(MainModule { class: Some(class), .. }) => Ok(with_dots(class)),
            Some(MainModule { name, class: None }) => self.main_class_of_module(name),
            None => self.main_class_in_manifest(),
        }
    }

    fn main_class_of_module(&self, module: &str) -> Result<String> {
        let Some(code) = self.on_module_path().iter().find(|code| code.module_name().as_deref() == Some(module)) else {
            fail!("the module {module} is not on the module path"; "add its jar with --module-path");
        };
        let Some(class) = declared_by_module(&code.scan) else {
            fail!("the module {module} has no main class"; "name it: --module {module}/com.example.Main");
        };
        Ok(class)
    }

    fn main_class_in_manifest(&self) -> Result<String> {
        if let Some(class) = self.manifest.get(MAIN_CLASS) {
            return Ok(with_dots(&class));
        }
        let jar = self.shown();
        if let Some(line) = &self.manifest.unfinished_line
            && line.to_lowercase().starts_with("main-class")
        {
            fail!("{jar} has no Main-Class: its manifest's last line has no line end, so Java ignores it";
                  "end the manifest with a new line, or pass --main-class");
        }
        fail!("{jar} has no Main-Class in its manifest"; "name the class to start: --main-class com.example.Main")
    }
}

/// Returns the main class in a module's descriptor, or else the one in its manifest.
fn declared_by_module(scan: &Scan) -> Option<String> {
    if let Some(descriptor) = &scan.module
        && let Some(class) = &descriptor.main_class
    {
        return Some(class.clone());
    }
    Some(with_dots(&scan.manifest.get(MAIN_CLASS)?))
}

/// Java also takes a main class that is written with slashes.
fn with_dots(class: &str) -> String {
    class.trim().replace('/', ".")
}

#[cfg(test)]
mod tests {
    use rpack_java_files::manifest::Manifest;

    use super::*;
    use crate::app::scan::Findings;

    #[test]
    fn an_automatic_module_may_write_its_main_class_with_slashes() {
        let manifest = Manifest::parse(b"Main-Class: com/example/Main\n");
        let scan = Scan { manifest, module: None, is_signed: false, findings: Findings::default() };
        assert_eq!(declared_by_module(&scan).as_deref(), Some("com.example.Main"));
    }
}
