//! Sorts words into what the VM understands and what the launcher must do itself.

use bstr::{BString, ByteSlice};

use super::variables::JDK_OPTIONS;
use super::word::Word;

const CLASS_PATH: [&str; 3] = ["-cp", "-classpath", "--class-path"];
const MODULE_OPTIONS: [&str; 10] = [
    "--add-exports",
    "--add-modules",
    "--add-opens",
    "--add-reads",
    "--enable-final-field-mutation",
    "--enable-native-access",
    "--limit-modules",
    "--module-path",
    "--patch-module",
    "--upgrade-module-path",
];
/// These print something and end. The runtime's own `java` answers them.
const QUERIES: [&str; 14] = [
    "-version",
    "--version",
    "-fullversion",
    "--full-version",
    "-help",
    "--help",
    "-h",
    "-?",
    "-X",
    "--help-extra",
    "--list-modules",
    "--validate-modules",
    "--describe-module",
    "-d",
];
/// These would start something other than the app.
const OTHER_PROGRAM: [&str; 4] = ["-jar", "-m", "--module", "--source"];

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// One word each, as `JNI_CreateJavaVM` needs them.
    pub vm: Vec<Word>,
    pub vm_name: Option<String>,
    pub alternate_vm: Option<BString>,
    /// The last `-cp`, wildcards not yet expanded.
    pub class_path: Option<BString>,
    pub splash: Option<BString>,
    pub query: Vec<BString>,
    /// Print the version before the app starts; the value is whether to stderr.
    pub show_version: Option<bool>,
    pub show_settings: Option<BString>,
    pub dry_run: bool,
    pub mac: MacOptions,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct MacOptions {
    pub first_thread: bool,
    pub dock_name: Option<BString>,
    pub dock_icon: Option<BString>,
}

/// Whether the option's value is the next word.
pub fn takes_value(option: &[u8]) -> bool {
    let mut names = CLASS_PATH.iter().chain(&MODULE_OPTIONS).chain(&["-p", "-d", "--describe-module"]);
    names.any(|name| name.as_bytes() == option)
}

/// `java` is the runtime's feature release; `is_vm` tells the names in its `jvm.cfg`.
pub fn parse(words: Vec<Word>, java: u32, is_vm: impl Fn(&str) -> bool) -> Result<Options, String> {
    let mut options = Options::default();
    let mut words = words.into_iter();
    while let Some(Word { mut text, origin }) = words.next() {
        let refuse = |text: &BString, why: &str| Err(format!("{origin}: `{text}` {why}"));
        if takes_value(&text) {
            let Some(value) = words.next().filter(|value| !value.text.starts_with(b"-")) else {
                return refuse(&text, "needs a value after it");
            };
            text = [&text[..], b"=", &value.text].concat().into();
        }
        let (name, value) = text.split_once_str("=").map_or((&text[..], None), |(name, value)| (name, Some(value)));
        let name = name.to_str().unwrap_or_default();
        let after = |prefix: &str| text.strip_prefix(prefix.as_bytes()).map(BString::from);
        let from_jdk_variable = origin == JDK_OPTIONS;

        if !text.starts_with(b"-") || text.contains(&0) {
            return refuse(&text, "is not a JVM option. Options begin with `-`.");
        } else if OTHER_PROGRAM.contains(&name) {
            return refuse(&text, "is not allowed here: the launcher starts its own app");
        } else if from_jdk_variable && (QUERIES[..10].contains(&name) || name == "--dry-run") {
            return refuse(&text, "is not allowed in this variable");
        } else if name == "-d32" {
            return refuse(&text, "asks for a 32-bit JVM, and this app has a 64-bit one");
        } else if QUERIES.contains(&name) {
            options.query.push(name.into());
            options.query.extend(value.map(BString::from));
        } else if CLASS_PATH.contains(&name) {
            // Under `java -jar` this variable's class path has no effect.
            if !from_jdk_variable {
                options.class_path = value.map(BString::from);
            }
        } else if value.is_none() && name.strip_prefix('-').is_some_and(&is_vm) {
            (options.vm_name, options.alternate_vm) = (Some(name[1..].to_owned()), None);
        } else if let Some(vm) = after("-XXaltjvm=") {
            (options.vm_name, options.alternate_vm) = (None, Some(vm));
        } else if let Some(file) = after("-splash:") {
            options.splash = Some(file);
        } else if name == "-XshowSettings" || name.starts_with("-XshowSettings:") {
            options.show_settings = Some(text);
        } else if matches!(name, "-showversion" | "--show-version") {
            options.show_version = Some(name == "-showversion");
        } else if name == "--dry-run" {
            options.dry_run = true;
        } else if name == "-XstartOnFirstThread" {
            options.mac.first_thread = true;
        } else if name.starts_with("-Xdock:") {
            options.mac.dock_name = after("-Xdock:name=").or(options.mac.dock_name);
            options.mac.dock_icon = after("-Xdock:icon=").or(options.mac.dock_icon);
        } else if let Some(text) = for_vm(text, java) {
            options.vm.push(Word { text, origin });
        }
    }
    Ok(options)
}

/// Turns a launcher's spelling into the VM's, or into nothing.
fn for_vm(text: BString, java: u32) -> Option<BString> {
    let has_old_options = java < 24;
    let renamed = match text.to_str().unwrap_or_default() {
        "-d64" | "--disable-@files" => return None,
        "-checksource" | "-cs" | "-noasyncgc" if has_old_options => return None,
        "-debug" if has_old_options => "-Xdebug",
        "-debug" => return None,
        // The VM refuses these as `java` does.
        "-noclassgc" | "-noverify" | "-verifyremote" if java >= 27 => return Some(text),
        "-Xfuture" if has_old_options => "-Xverify:all",
        "-Xdiag" => "-Dsun.java.launcher.diag=true",
        "--show-module-resolution" => "-Djdk.module.showModuleResolution=true",
        "-verbosegc" => "-verbose:gc",
        "-noclassgc" => "-Xnoclassgc",
        "-verify" => "-Xverify:all",
        "-verifyremote" => "-Xverify:remote",
        "-noverify" => "-Xverify:none",
        _ if text.starts_with(b"-p=") => return Some([b"--module-path", &text[2..]].concat().into()),
        _ if ["-ss", "-ms", "-mx"].iter().any(|old| text.starts_with(old.as_bytes())) => {
            return Some([b"-X", &text[1..]].concat().into());
        }
        _ => return Some(text),
    };
    Some(renamed.into())
}

impl Options {
    /// The value of the last option that begins with `prefix`.
    pub fn last(&self, prefix: &str) -> Option<&[u8]> {
        self.vm.iter().rev().find_map(|word| word.text.strip_prefix(prefix.as_bytes()))
    }

    /// The bytes that the last `-Xss`, `-Xms` or `-Xmx` asks for; 0 if none does.
    pub fn size(&self, option: &str) -> u64 {
        self.last(option).and_then(parse_size).unwrap_or(0)
    }
}

pub fn parse_size(text: &[u8]) -> Option<u64> {
    let unit = b"kmgt".iter().position(|unit| Some(*unit) == text.last().map(u8::to_ascii_lowercase));
    let (digits, shift) = unit.map_or((text, 0), |unit| (&text[..text.len() - 1], 10 * (unit + 1)));
    digits.to_str().ok()?.parse::<u64>().ok()?.checked_mul(1 << shift)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn parse_from(origin: &str, line: &str, java: u32) -> Result<Options, String> {
        let words = line.split(' ').map(|text| Word::new(text, origin)).collect();
        parse(words, java, |name| name == "client")
    }

    fn vm_options(line: &str, java: u32) -> String {
        let options = parse_from("test", line, java).unwrap().vm;
        options.iter().map(|word| word.text.to_string()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn spellings_become_the_vms() {
        assert_eq!(vm_options("--add-opens a/b=c -p mods -d64", 21), "--add-opens=a/b=c --module-path=mods");
        assert_eq!(vm_options("-mx1g -ss2m -verbosegc -noverify", 21), "-Xmx1g -Xss2m -verbose:gc -Xverify:none");
        assert_eq!(vm_options("-debug -cs -Xfuture", 21), "-Xdebug -Xverify:all");
        assert_eq!(vm_options("-debug -cs -Xfuture", 25), "-cs -Xfuture");
    }

    #[test]
    fn launcher_options_do_not_reach_the_vm() {
        let line = "-client -cp a:b -splash:s.png -XstartOnFirstThread -Xdock:name=N -d java.base -showversion";
        let options = parse_from("test", line, 21).unwrap();
        assert_eq!(options.vm, []);
        assert_eq!(options.vm_name.as_deref(), Some("client"));
        assert_eq!(options.class_path.unwrap(), "a:b");
        assert_eq!(options.query, ["-d", "java.base"]);
        assert_eq!(options.mac.dock_name.unwrap(), "N");
    }

    #[test]
    fn a_bad_option_is_refused_with_its_origin() {
        for line in ["-d32", "Main", "-jar", "--add-opens", "--add-opens -Xmx1g"] {
            assert!(parse_from("here", line, 21).unwrap_err().starts_with("here: "), "{line}");
        }
        assert!(parse_from(JDK_OPTIONS, "-version", 21).is_err());
        assert_eq!(parse_from(JDK_OPTIONS, "-cp a", 21).unwrap().class_path, None);
    }

    #[test]
    fn the_last_size_counts() {
        assert_eq!(parse_from("test", "-Xss1k -ss2M", 21).unwrap().size("-Xss"), 2 << 20);
        assert_eq!(parse_size(b"99999999999t"), None);
        assert_eq!(parse_size(b"k"), None);
    }

    proptest! {
        #![proptest_config(crate::property_tests::seeded())]

        #[test]
        fn properties_pass_unchanged(value in prop::collection::vec(1..=255u8, 0..20)) {
            let word = Word::new([b"-D", &value[..]].concat(), "test");
            prop_assert_eq!(parse(vec![word.clone()], 21, |_| false).unwrap().vm, [word]);
        }
    }
}
