//! Warns when a jar is packed alone, and folders lie beside it that its code seems to use.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use rpack_java_files::class_file::ClassFile;
use rpack_java_files::manifest::MAIN_CLASS;

use super::code::Code;
use super::contents::App;
use crate::{tree, ui, wildcards};

/// Jars in a folder of such a name are loaded by the app beside it.
const PLUG_IN_FOLDERS: [&str; 6] = ["addons", "ext", "extensions", "modules", "plugins", "plug-ins"];
/// Builds make folders of these names beside their jars, and code has the same words for other reasons.
const BUILD_FOLDERS: [&str; 10] = ["bin", "build", "classes", "dist", "out", "src", "target", "temp", "test", "tmp"];
/// Code that has one of these texts asks where its own jar lies.
const SIGNS_OF_LOOKING_AROUND: [&[u8]; 2] = [b"getCodeSource", b"java.class.path"];
/// An app finds its folders as it starts, so only this many classes of its main class's package are read.
const MOST_CLASSES: usize = 300;

pub fn warn_of_folders_left_behind(app: &App, is_output: &dyn Fn(&Path) -> bool) {
    let (None, Some(jar), Some(code)) = (&app.sources.whole, &app.sources.jar, app.main_code()) else { return };
    let source = &code.source;
    let mut folders = wildcards::find(&source.with_file_name(""), "*");
    folders
        .retain(|folder| folder.is_dir() && !is_build_folder(folder) && !is_output(folder) && !ships_from(app, folder));
    if folders.is_empty() {
        return;
    }
    let texts = texts_if_it_looks_around(app, code).unwrap_or_default();
    let names: Vec<String> = folders.iter().filter_map(|folder| name_if_used(folder, &texts)).collect();
    let Some(first) = names.first() else { return };

    let folder = jar.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    ui::warn(format_args!(
        "these folders lie beside {}, and the app may need them, but they do not ship: {}\n\
         `rpack {}` ships that whole folder, and `--include {}` one of them.",
        jar.display(),
        names.join(", "),
        folder.display(),
        jar.with_file_name(first).display(),
    ));
}

fn is_build_folder(folder: &Path) -> bool {
    BUILD_FOLDERS.iter().any(|name| folder.ends_with(name))
}

fn ships_from(app: &App, folder: &Path) -> bool {
    app.files.files.values().filter_map(|file| file.content.disk_path()).any(|source| source.starts_with(folder))
}

fn name_if_used(folder: &Path, texts: &BTreeSet<Vec<u8>>) -> Option<String> {
    let name = folder.file_name()?.to_str()?;
    let has_plug_ins = PLUG_IN_FOLDERS.contains(&name) && !wildcards::find(folder, "**/*.jar").is_empty();
    let is_named = texts.contains(name.as_bytes()) && !wildcards::find(folder, "*").is_empty();
    if has_plug_ins || is_named { Some(name.to_owned()) } else { None }
}

/// Returns the first part of each string in the classes around the main class, or nothing if none of them asks where
/// its jar lies.
fn texts_if_it_looks_around(app: &App, jar: &Code) -> Result<BTreeSet<Vec<u8>>> {
    let main_class = app.manifest.get(MAIN_CLASS).unwrap_or_default().replace('.', "/");
    let package = tree::parent(&main_class);
    let is_in_package = |name: &str| name.ends_with(".class") && tree::parent(name) == package;

    let jar = jar.open_jar()?;
    let mut reader = jar.reader();
    let mut texts = BTreeSet::new();
    let mut looks_around = false;
    let classes = jar.names().enumerate().filter(|(_, name)| str::from_utf8(name).is_ok_and(is_in_package));
    for (index, _) in classes.take(MOST_CLASSES) {
        let Some(class) = ClassFile::parse(reader.read(index)?) else { continue };
        looks_around |= class.texts().any(|text| SIGNS_OF_LOOKING_AROUND.contains(&text));
        for text in class.strings() {
            // Javac puts the byte 1 where a joined string has a variable.
            let mut parts = text.split(['/', '\\', '\u{1}']).filter(|part| !["", "."].contains(part));
            texts.extend(parts.next().map(|part| part.as_bytes().to_vec()));
        }
    }
    if !looks_around {
        texts.clear();
    }
    Ok(texts)
}
