//! What each launcher is told, and the files that go with that.

use std::collections::HashSet;

use anyhow::Result;
use minijinja::context;
use rpack_contract::app::layout::{LIB_DIR, SPLASH_DIR};
use rpack_contract::app::settings::{Entry, ManifestEffects, Settings};

use crate::analysis::Analysis;
use crate::app::scan::NATIVE_EXTENSIONS;
use crate::app::{App, EntryPoint};
use crate::jar::Jar;
use crate::names::one_line;
use crate::request::{LaunchRequest, Launcher};
use crate::target::Os;
use crate::template;
use crate::tree::{self, Tree};

const SPLASH_ATTRIBUTE: &str = "SplashScreen-Image";

/// `name` is the launcher's file name, without an extension.
pub fn for_launcher(
    analysis: &Analysis,
    launch: &LaunchRequest,
    launcher: &Launcher,
    name: &str,
    entry_point: &EntryPoint,
) -> Settings {
    let Analysis { app, about, jdk, .. } = analysis;
    let loose_libraries: Vec<&String> =
        app.files.files.keys().filter(|path| tree::has_extension(path, &NATIVE_EXTENSIONS)).collect();
    let has_native_code = !app.findings.native_libraries.is_empty() || !loose_libraries.is_empty();

    Settings {
        name: name.to_owned(),
        identifier: about.identifier.clone(),
        version: about.version.clone(),
        java: jdk.feature(),
        entry: entry_point.entry.clone(),
        class_path: app.class_path.clone(),
        module_path: app.module_path.clone(),
        code: app.code.iter().map(|code| &code.path).chain(&app.empty_places).cloned().collect(),
        manifest: manifest_effects(analysis),
        jvm_options: jvm_options(analysis, launcher, entry_point),
        args: entry_point.args.clone(),
        working_dir: launch.working_dir.clone(),
        env: launch.env.clone(),
        script_habits: entry_point.script_habits.clone(),
        // A distribution tells Java itself where its libraries are.
        native_libraries: app.sources.whole.is_none()
            && loose_libraries.iter().any(|path| tree::parent(path) == LIB_DIR),
        needs_jawt: launcher.gui || has_native_code,
        allow_jvm_args: launch.allow_jvm_args,
        ignore_user_options: launch.ignore_user_options,
        single_instance: launcher.single_instance,
        self_warming: launch.startup_cache,
        optimizes_startup: launch.optimizes_startup,
        has_unusual_urls: has_unusual_urls(app),
        trained: None,
    }
}

/// Each Java ignores the attributes that came after it.
fn manifest_effects(analysis: &Analysis) -> ManifestEffects {
    let manifest = &analysis.app.manifest;
    let since = |first_java: u32, attribute: &str| {
        if analysis.jdk.feature() >= first_java { manifest.get(attribute) } else { None }
    };
    ManifestEffects {
        add_exports: since(9, "Add-Exports"),
        add_opens: since(9, "Add-Opens"),
        native_access: since(22, "Enable-Native-Access").is_some(),
        final_field_mutation: since(26, "Enable-Final-Field-Mutation").is_some(),
        agent: since(9, "Launcher-Agent-Class").is_some() && analysis.modules.contains_key("java.instrument"),
        splash: manifest.get(SPLASH_ATTRIBUTE),
    }
}

/// Without a name for the Dock, macOS would show the main class's. The user's own options come later, and win.
fn jvm_options(analysis: &Analysis, launcher: &Launcher, entry_point: &EntryPoint) -> Vec<String> {
    let mut options = analysis.native.jvm_options(entry_point);
    if launcher.gui && analysis.target.os() == Os::Macos {
        let title = launcher.name.as_ref().unwrap_or(&analysis.about.name);
        options.push(format!("-Xdock:name={}", one_line(title)));
    }
    options.extend_from_slice(&entry_point.jvm_options);
    options
}

/// Java takes a `Class-Path` entry for a URL as it is written, and so keeps whatever it escapes or leaves unescaped.
fn has_unusual_urls(app: &App) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || " ._-/".contains(letter);
    let named_directly: HashSet<&String> = app.class_path.iter().chain(&app.module_path).collect();
    app.code.iter().any(|code| {
        let class_path = code.scan.manifest.get("Class-Path").unwrap_or_default();
        let has_escapes = class_path.replace("%20", "").contains('%');
        let is_named_by_a_manifest = !named_directly.contains(&code.path);
        has_escapes || (is_named_by_a_manifest && !code.path.chars().all(is_plain))
    })
}

/// Copies the manifest's splash, with its variants for dense screens, so that the launcher need not read jars.
pub fn splash_files(app: &App) -> Result<Tree> {
    let mut files = Tree::default();
    let Some(splash) = app.manifest.get(SPLASH_ATTRIBUTE) else { return Ok(files) };
    let stem = splash.rsplit_once('.').map_or(splash.as_str(), |(stem, _)| stem);
    let variant_start = format!("{stem}@");
    let is_variant = |name: &str| name.strip_prefix(&variant_start).is_some_and(|rest| !rest.contains(['/', '\\']));

    let jar = Jar::open(&app.code[0].source)?;
    for name in jar.names().filter_map(|name| str::from_utf8(name).ok()) {
        if name == splash || is_variant(name) {
            files.put(tree::join(SPLASH_DIR, tree::file_name(name)), jar.read(name)?.unwrap_or_default());
        }
    }
    Ok(files)
}

/// The text of the `.vmoptions` file for the app's users, which holds only comments.
pub fn options_file(settings: &Settings, os: Os) -> Result<String> {
    let user_folder = match os {
        Os::Linux => format!("~/.config/{}/", settings.identifier),
        Os::Windows => format!("%APPDATA%\\{}\\", settings.identifier),
        Os::Macos => format!("~/Library/Application Support/{}/", settings.identifier),
    };
    // A script that is kept reads its own variables.
    let runs_script = matches!(settings.entry, Entry::Script(_));
    let values = context! {
        name => settings.name.as_str(),
        user_folder => user_folder,
        variable => (!runs_script).then(|| settings.options_variable()),
    };
    let text = template::render(rpack_templates::VM_OPTIONS, values)?;
    Ok(if os == Os::Windows { text.replace('\n', "\r\n") } else { text })
}
