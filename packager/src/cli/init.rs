//! `rpack init`: a starter `rpack.toml` for the project in the working directory.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use minijinja::context;

use crate::app::discover::{self, Found};
use crate::error::fail;
use crate::jar::Jar;
use crate::names::JarName;
use crate::request::project_file;
use crate::template;

pub fn init(given: Option<PathBuf>) -> Result<String> {
    if project_file::in_folder(Path::new("")).is_some() {
        fail!("there is a {} here already", project_file::NAME; "edit it, or remove it first");
    }
    let found = match given.unwrap_or_else(|| ".".into()) {
        folder if folder.is_dir() => discover::in_folder(&folder, None)?,
        jar => Jar::open(&jar).map(|_| Found { jar, main_class: None, libraries: Vec::new() })?,
    };
    let portable =
        |path: &Path| path.strip_prefix(".").unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let file = found.jar.file_name().unwrap_or_default().to_string_lossy();
    let JarName { name, version } = JarName::parse(&file);
    // A pattern in place of the version serves the next release too, if it matches only this jar.
    let pattern = version.map(|version| found.jar.with_file_name(file.replacen(&version, "*", 1)));
    let jar = pattern.filter(|pattern| discover::by_pattern(pattern).is_ok()).unwrap_or_else(|| found.jar.clone());

    let quoted = |text: String| toml::Value::from(text).to_string();
    let class_path: Vec<String> = found.libraries.iter().map(|folder| portable(&folder.join("*"))).collect();
    let values = context! {
        jar => quoted(portable(&jar)),
        name => quoted(name),
        main_class => found.main_class.clone().map(quoted),
        class_path => (!class_path.is_empty()).then(|| toml::Value::from(class_path).to_string()),
    };
    fs_err::File::create_new(project_file::NAME)?
        .write_all(template::render(rpack_templates::PROJECT_FILE, values)?.as_bytes())?;
    Ok(format!("Wrote {} for {}. Run `rpack` to pack it.\n", project_file::NAME, portable(&found.jar)))
}
