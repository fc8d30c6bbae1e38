//! Which of a JDK's files a runtime gets.

use std::collections::HashMap;

use anyhow::Result;
use walkdir::WalkDir;

use crate::jdk::Jdk;
use crate::modules::Selection;
use crate::target::Os;
use crate::tree::{self, Content, File, Tree};

/// A plain name is a native library or a command; a path is the start of one. The rest is `java.base`'s.
const OWNERS: &[(&str, &[&str])] = &[
    (
        "java.desktop",
        &[
            "awt",
            "awt_headless",
            "awt_lwawt",
            "awt_xawt",
            "fontmanager",
            "freetype",
            "harfbuzz",
            "javajpeg",
            "jawt",
            "jsound",
            "lcms",
            "mlib_image",
            "osx",
            "osxapp",
            "osxui",
            "splashscreen",
            "conf/accessibility.",
            "conf/sound.",
            "conf/swing.",
            "lib/fontconfig.",
            "lib/fonts/",
            "lib/psfont",
            "lib/shaders.metallib",
        ],
    ),
    ("java.instrument", &["instrument"]),
    ("java.logging", &["conf/logging."]),
    ("java.management", &["management"]),
    ("java.prefs", &["prefs"]),
    ("java.rmi", &["rmi", "rmiregistry"]),
    ("java.security.jgss", &["j2gss", "osxkrb5", "sspi_bridge", "w2k_lsa_auth"]),
    ("java.smartcardio", &["j2pcsc"]),
    ("java.xml", &["conf/jaxp"]),
    ("javafx.media", &["fxplugins", "glib-lite", "gstreamer-lite", "jfxmedia", "jfxmedia_avf", "lib/libavplugin"]),
    ("javafx.web", &["jfxwebkit"]),
    ("jdk.accessibility", &["javaaccessbridge", "windowsaccessbridge-64", "jabswitch"]),
    ("jdk.attach", &["attach"]),
    ("jdk.compiler", &["javac", "lib/ct.sym"]),
    ("jdk.crypto.cryptoki", &["j2pkcs11"]),
    ("jdk.crypto.ec", &["sunec"]),
    ("jdk.crypto.mscapi", &["sunmscapi"]),
    ("jdk.hotspot.agent", &["saproc"]),
    ("jdk.incubator.vector", &["jsvml", "sleef"]),
    ("jdk.internal.le", &["le"]),
    ("jdk.internal.vm.ci", &["jvmcicompiler"]),
    ("jdk.jartool", &["jar", "jarsigner"]),
    ("jdk.jcmd", &["jcmd", "jinfo", "jmap", "jps", "jstack", "jstat"]),
    ("jdk.jdi", &["dt_shmem"]),
    ("jdk.jdwp.agent", &["jdwp", "dt_socket"]),
    ("jdk.jfr", &["jfr", "lib/jfr/"]),
    ("jdk.jpackage", &["bin/jpackage.dll"]),
    ("jdk.management", &["management_ext"]),
    ("jdk.management.agent", &["management_agent", "conf/management/"]),
    ("jdk.net", &["extnet"]),
    ("jdk.pack", &["unpack"]),
    ("jdk.sctp", &["sctp"]),
    ("jdk.security.auth", &["jaas"]),
];

const BASE_COMMANDS: [&str; 3] = ["java", "javaw", "keytool"];
const OTHER_VMS: [&str; 5] = ["server", "client", "minimal", "zero", "dcevm"];
/// Sources, debug data, import libraries, and class archives, which fit the JDK's own image only.
const UNUSED_EXTENSIONS: [&str; 9] = ["zip", "jsa", "diz", "pdb", "map", "debuginfo", "lib", "a", "binfmt"];
const UNUSED_FILES: [&str; 5] = ["libatk-wrapper.so", "modules", "jexec", "jvm.cfg", "jvm.cfg-default"];
/// What only the build machine should trust or know.
const PRIVATE_FILES: [&str; 3] = ["cacerts", "jssecacerts", "jmxremote.password"];

/// All of the JDK's files that an app may use, by path, with links followed.
pub fn candidates(jdk: &Jdk) -> Result<Tree> {
    let (home, mut tree) = (&jdk.home, Tree::default());
    let is_wanted_folder = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() != 1
            || !entry.file_type().is_dir()
            || jdk.feature() == 8
            || ["bin", "conf", "legal", "lib"].contains(&&*name)
    };
    // Distributions leave links to packages that are not installed.
    for entry in WalkDir::new(&home.path).follow_links(true).into_iter().filter_entry(is_wanted_folder).flatten() {
        let path = tree::portable(entry.path().strip_prefix(&home.path)?)?;
        let name = tree::file_name(&path);
        if entry.file_type().is_file() && !PRIVATE_FILES.contains(&name) && (jdk.feature() == 8 || is_used(jdk, &path))
        {
            let executable = home.target.os() != Os::Windows
                && (tree::parent(&path) == "bin" || ["jspawnhelper", "jexec"].contains(&name));
            tree.files.insert(path, File::new(Content::from_disk(entry.path())?, executable));
        }
    }
    Ok(tree)
}

fn is_used(jdk: &Jdk, path: &str) -> bool {
    let (folder, name) = (tree::parent(path), tree::file_name(path));
    let is_other_vm = tree::parent(folder) == jdk.home.libraries
        && OTHER_VMS.contains(&tree::file_name(folder))
        && tree::file_name(folder) != jdk.home.vm;
    let is_command = folder == "bin" && !tree::has_extension(name, &["dll"]);
    match folder {
        "" => ["LICENSE", "NOTICE", "DISCLAIMER"].iter().any(|start| name.starts_with(start)),
        _ if is_command => BASE_COMMANDS.contains(&plain_name(name)) || owner(jdk, path) != "java.base",
        _ => {
            !is_other_vm
                && !UNUSED_FILES.contains(&name)
                && !tree::has_extension(name, &UNUSED_EXTENSIONS)
                && !path.contains(".dSYM/")
        }
    }
}

/// `awt` for `libawt.so` and `awt.dll`.
fn plain_name(file: &str) -> &str {
    let stem = file.split('.').next().unwrap_or(file);
    if file.contains(".so") || file.ends_with(".dylib") { stem.trim_start_matches("lib") } else { stem }
}

pub fn owner<'a>(jdk: &Jdk, path: &'a str) -> &'a str {
    if let Some((module, _)) = path.strip_prefix("legal/").and_then(|rest| rest.split_once('/')) {
        return module;
    }
    let (folder, file) = (tree::parent(path), tree::file_name(path));
    let is_binary = folder == "bin" || (folder == "lib" && (file.contains(".so") || file.ends_with(".dylib")));
    let name = Some(plain_name(file)).filter(|_| is_binary);
    if name == Some("syslookup") && jdk.modules.contains_key("jdk.incubator.foreign") {
        return "jdk.incubator.foreign";
    }
    let matches =
        |pattern: &&str| if pattern.contains('/') { path.starts_with(pattern) } else { name == Some(pattern) };
    OWNERS.iter().find(|(_, patterns)| patterns.iter().any(matches)).map_or("java.base", |(module, _)| module)
}

pub fn of_modules(jdk: &Jdk, selection: &Selection) -> Result<Tree> {
    let mut tree = candidates(jdk)?;
    if jdk.feature() == 8 {
        return Ok(tree);
    }
    tree.files.retain(|path, _| {
        let owner = owner(jdk, path);
        selection.contains_key(owner) || (path.starts_with("legal/") && !owner.contains('.'))
    });
    for module in selection.keys() {
        tree.files.extend(jdk.modules[module].files.files.clone());
    }
    point_at_first_licences(&mut tree)?;
    Ok(tree)
}

/// Each module repeats the JDK's licence. As on Windows JDKs, the repeats only say where it is.
fn point_at_first_licences(tree: &mut Tree) -> Result<()> {
    let mut first: HashMap<(String, String), String> = HashMap::new();
    for (path, file) in tree.files.iter_mut().filter(|(path, _)| path.starts_with("legal/")) {
        let key = (tree::file_name(path).to_owned(), file.content.digest()?.to_owned());
        match first.get(&key).filter(|_| file.content.size() > 1000) {
            Some(original) => file.content = format!("Please see ../{}\n", &original["legal/".len()..]).into(),
            None => drop(first.insert(key, path.clone())),
        }
    }
    Ok(())
}
