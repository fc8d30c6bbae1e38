//! `rpack init`: a starter `rpack.toml` for the project in the working directory.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use minijinja::context;

use crate::app::discover::{self, Found};
use crate::app::distribution::Unpacked;
use crate::app::distribution::locate::{Located, locate};
use crate::error::fail;
use crate::jar::Jar;
use crate::names::JarName;
use crate::request::project_file;
use crate::template;

pub fn init(given: Option<PathBuf>) -> Result<String> {
    if project_file::in_folder(Path::new("")).is_some() {
        fail!("there is a {} here already", project_file::NAME; "edit it, or remove it first");
    }
    let found = find_app(given.unwrap_or_else(|| ".".into()))?;
    let text = starter_file(&found)?;
    fs_err::File::create_new(project_file::NAME)?.write_all(text.as_bytes())?;
    Ok(format!("Wrote {} for {}. Run `rpack` to pack it.\n", project_file::NAME, portable(&found.jar)))
}

fn find_app(path: PathBuf) -> Result<Found> {
    match locate(&path, None, &mut Unpacked::default())? {
        Located::Jar(found) => {
            // What is no jar is refused now, and not at the first pack.
            Jar::open(&found.jar)?;
            Ok(found)
        }
        // Each pack finds the distribution again, and reads its script as it is then.
        Located::Distribution(distribution) => {
            Ok(Found { jar: distribution.shown.into(), main_class: None, libraries: Vec::new() })
        }
    }
}

fn starter_file(found: &Found) -> Result<String> {
    let file_name = found.jar.file_name().unwrap_or_default().to_string_lossy();
    let JarName { name, version } = JarName::parse(&file_name);
    let mut jar = found.jar.clone();
    if let Some(version) = version {
        // A pattern in place of the version serves the next release too, if it matches only this jar.
        let pattern = jar.with_file_name(file_name.replacen(&version, "*", 1));
        if discover::by_pattern(&pattern).is_ok() {
            jar = pattern;
        }
    }

    let class_path: Vec<String> = found.libraries.iter().map(|folder| portable(&folder.join("*"))).collect();
    let values = context! {
        jar => as_toml(portable(&jar)),
        name => as_toml(name),
        main_class => found.main_class.clone().map(as_toml),
        class_path => if class_path.is_empty() { None } else { Some(as_toml(class_path)) },
    };
    template::render(rpack_templates::PROJECT_FILE, values)
}

fn as_toml(value: impl Into<toml::Value>) -> String {
    value.into().to_string()
}

/// The path as a project file should have it, so that it works on any host.
fn portable(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
