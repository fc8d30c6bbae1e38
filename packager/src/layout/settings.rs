//! What each launcher is told, and the files that go with that.

use std::collections::HashSet;

use anyhow::Result;
use minijinja::context;
use rpack_stub::settings::{ManifestEffects, Settings};

use crate::analysis::Analysis;
use crate::app::App;
use crate::app::entry::EntryPoint;
use crate::app::jar::Jar;
use crate::app::scan::NATIVE_EXTENSIONS;
use crate::request::Launcher;
use crate::request::naming::one_line;
use crate::target::Os;
use crate::template;
use crate::tree::{self, Tree};

const AGENT: &str = "Launcher-Agent-Class";
const SPLASH: &str = "SplashScreen-Image";

pub fn for_launcher(analysis: &Analysis<'_>, launcher: &Launcher, name: &str, entry_point: &EntryPoint) -> Settings {
    let Analysis { request, app, about, jdk, .. } = analysis;
    let java = jdk.feature();
    let since = |first_java: u32, attribute: &str| app.manifest.get(attribute).filter(|_| java >= first_java);
    let names_dock = launcher.gui && request.target.os() == Os::Macos;
    let dock_name =
        names_dock.then(|| format!("-Xdock:name={}", one_line(launcher.name.as_ref().unwrap_or(&about.name))));
    let is_native = |path: &String| tree::parent(path) == "lib" && tree::has_extension(path, &NATIVE_EXTENSIONS);
    let has_native_code = !app.findings.native_libraries.is_empty()
        || app.files.files.keys().any(|path| tree::has_extension(path, &NATIVE_EXTENSIONS));

    Settings {
        name: name.to_owned(),
        identifier: about.identifier.clone(),
        version: about.version.clone(),
        java,
        entry: entry_point.entry.clone(),
        class_path: app.class_path.clone(),
        module_path: app.module_path.clone(),
        code: app.code.iter().map(|code| &code.path).chain(&app.gaps).cloned().collect(),
        manifest: ManifestEffects {
            add_exports: since(9, "Add-Exports"),
            add_opens: since(9, "Add-Opens"),
            native_access: since(22, "Enable-Native-Access").is_some(),
            final_field_mutation: since(26, "Enable-Final-Field-Mutation").is_some(),
            agent: since(9, AGENT).is_some() && analysis.modules.contains_key("java.instrument"),
            splash: app.manifest.get(SPLASH),
        },
        jvm_options: dock_name.into_iter().chain(launcher.jvm_options.clone()).collect(),
        args: launcher.args.clone(),
        working_dir: request.working_dir.clone(),
        native_libraries: app.files.files.keys().any(is_native),
        needs_jawt: launcher.gui || has_native_code,
        allow_jvm_args: request.allow_jvm_args,
        ignore_user_options: request.ignore_user_options,
        single_instance: launcher.single_instance,
        self_warming: request.startup_cache,
        has_unusual_urls: has_unusual_urls(app),
        trained: None,
    }
}

/// Java takes a `Class-Path` entry for a URL as it is written, and so keeps whatever it escapes or leaves unescaped.
fn has_unusual_urls(app: &App) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || " ._-/".contains(letter);
    let named_directly: HashSet<&String> = app.class_path.iter().chain(&app.module_path).collect();
    app.code.iter().any(|code| {
        let class_path = code.scan.manifest.get("Class-Path").unwrap_or_default();
        let has_escapes = class_path.replace("%20", "").contains('%');
        has_escapes || !(named_directly.contains(&code.path) || code.path.chars().all(is_plain))
    })
}

/// The manifest's splash image with its variants for dense screens, so the launcher need not read jars.
pub fn splash_images(analysis: &Analysis<'_>) -> Result<Tree> {
    let mut images = Tree::default();
    let Some(image) = analysis.app.manifest.get(SPLASH) else { return Ok(images) };
    let jar = Jar::open(&analysis.app.code[0].source)?;
    let variants = format!("{}@", image.rsplit_once('.').map_or(image.as_str(), |(stem, _)| stem));
    for name in jar.names().filter_map(|name| str::from_utf8(name).ok()) {
        if name == image || name.strip_prefix(&variants).is_some_and(|rest| !rest.contains(['/', '\\'])) {
            images.put(
                tree::join(ManifestEffects::SPLASH_DIR, tree::file_name(name)),
                jar.read(name)?.unwrap_or_default(),
            );
        }
    }
    Ok(images)
}

/// The `.vmoptions` file for the app's users. It holds only comments.
pub fn options_file(settings: &Settings, os: Os) -> Result<String> {
    let user_folder = match os {
        Os::Linux => format!("~/.config/{}/", settings.identifier),
        Os::Windows => format!("%APPDATA%\\{}\\", settings.identifier),
        Os::Macos => format!("~/Library/Application Support/{}/", settings.identifier),
    };
    let values = context! { name => settings.name.as_str(), user_folder => user_folder, variable => settings.options_variable() };
    let text = template::render(rpack_templates::VM_OPTIONS, values)?;
    Ok(if os == Os::Windows { text.replace('\n', "\r\n") } else { text })
}
