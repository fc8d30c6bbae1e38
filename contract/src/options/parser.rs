//! Sorts words into what the VM understands and what the launcher must do itself.

use bstr::{BString, ByteSlice};

use super::spelling::{self, parse_size};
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
/// These options print something and end, so the runtime's own `java` answers them.
const QUERIES: [&str; 10] =
    ["-version", "--version", "-fullversion", "--full-version", "-help", "--help", "-h", "-?", "-X", "--help-extra"];
/// These do the same, but unlike the other queries they are allowed in `JDK_JAVA_OPTIONS`.
const MODULE_QUERIES: [&str; 4] = ["--list-modules", "--validate-modules", "--describe-module", "-d"];
/// These would start something other than the app.
const OTHER_PROGRAM: [&str; 4] = ["-jar", "-m", "--module", "--source"];

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The options for the VM. Each is one word, as `JNI_CreateJavaVM` needs them.
    pub vm: Vec<Word>,
    /// The name from `jvm.cfg` that an option such as `-server` has chosen.
    pub vm_name: Option<String>,
    /// The value of `-XXaltjvm=`. Of this and [`Options::vm_name`], only the one that came last is set.
    pub alternate_vm: Option<BString>,
    /// The value of the last `-cp`. Its wildcards are not yet expanded.
    pub class_path: Option<BString>,
    pub splash: Option<BString>,
    /// Options such as `-version`, with their values. With any of them, the app is not started.
    pub query: Vec<BString>,
    /// Where to print Java's version before the app starts.
    pub show_version: Option<Stream>,
    /// The whole `-XshowSettings` option.
    pub show_settings: Option<BString>,
    pub dry_run: bool,
    pub mac: MacOptions,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// The options that have an effect only on macOS.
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

/// `java` is the runtime's feature release, and `is_vm` tells which names its `jvm.cfg` has.
pub fn parse(words: Vec<Word>, java: u32, is_vm: impl Fn(&str) -> bool) -> Result<Options, String> {
    let mut options = Options::default();
    let mut words = words.into_iter();
    while let Some(mut word) = words.next() {
        if takes_value(&word.text) {
            let Some(value) = words.next().filter(|value| !value.text.starts_with(b"-")) else {
                return Err(refusal(&word, "needs a value after it"));
            };
            word.text.push(b'=');
            word.text.extend_from_slice(&value.text);
        }
        if let Some(reason) = why_refused(&word) {
            return Err(refusal(&word, reason));
        }
        if !options.take_if_for_launcher(&word, &is_vm)
            && let Some(text) = spelling::for_vm(word.text, java)
        {
            options.vm.push(Word { text, origin: word.origin });
        }
    }
    Ok(options)
}

fn refusal(word: &Word, reason: &str) -> String {
    format!("{}: `{}` {reason}", word.origin, word.text)
}

fn why_refused(word: &Word) -> Option<&'static str> {
    let (name, _) = name_and_value(&word.text);
    if !word.text.starts_with(b"-") || word.text.contains(&0) {
        Some("is not a JVM option. Options begin with `-`.")
    } else if OTHER_PROGRAM.contains(&name) {
        Some("is not allowed here: the launcher starts its own app")
    } else if word.origin == JDK_OPTIONS && (QUERIES.contains(&name) || name == "--dry-run") {
        Some("is not allowed in this variable")
    } else if name == "-d32" {
        Some("asks for a 32-bit JVM, and this app has a 64-bit one")
    } else {
        None
    }
}

/// Splits an option at its first `=`. A name that is not Unicode is none that we know, and is given as empty.
fn name_and_value(option: &[u8]) -> (&str, Option<&[u8]>) {
    let mut parts = option.splitn(2, |&byte| byte == b'=');
    let name = parts.next().unwrap_or_default();
    (name.to_str().unwrap_or_default(), parts.next())
}

impl Options {
    /// Notes an option that the launcher acts on itself. Returns `false` for one that is the VM's.
    fn take_if_for_launcher(&mut self, word: &Word, is_vm: impl Fn(&str) -> bool) -> bool {
        let (name, value) = name_and_value(&word.text);
        let after = |prefix: &str| word.text.strip_prefix(prefix.as_bytes()).map(BString::from);

        if QUERIES.contains(&name) || MODULE_QUERIES.contains(&name) {
            self.query.push(name.into());
            self.query.extend(value.map(BString::from));
        } else if CLASS_PATH.contains(&name) {
            // Under `java -jar` this variable's class path has no effect.
            if word.origin != JDK_OPTIONS {
                self.class_path = value.map(BString::from);
            }
        } else if let Some(vm) = name.strip_prefix('-')
            && value.is_none()
            && is_vm(vm)
        {
            self.vm_name = Some(vm.to_owned());
            self.alternate_vm = None;
        } else if let Some(vm) = after("-XXaltjvm=") {
            self.vm_name = None;
            self.alternate_vm = Some(vm);
        } else if let Some(file) = after("-splash:") {
            self.splash = Some(file);
        } else if name == "-XshowSettings" || name.starts_with("-XshowSettings:") {
            self.show_settings = Some(word.text.clone());
        } else if name == "-showversion" {
            self.show_version = Some(Stream::Stderr);
        } else if name == "--show-version" {
            self.show_version = Some(Stream::Stdout);
        } else if name == "--dry-run" {
            self.dry_run = true;
        } else if name == "-XstartOnFirstThread" {
            self.mac.first_thread = true;
        } else if let Some(dock_name) = after("-Xdock:name=") {
            self.mac.dock_name = Some(dock_name);
        } else if let Some(dock_icon) = after("-Xdock:icon=") {
            self.mac.dock_icon = Some(dock_icon);
        } else {
            // The VM would refuse any other option for the dock, so it is dropped.
            return name.starts_with("-Xdock:");
        }
        true
    }

    /// The value of the last option that begins with `prefix`.
    pub fn last(&self, prefix: &str) -> Option<&[u8]> {
        self.vm.iter().rev().find_map(|word| word.text.strip_prefix(prefix.as_bytes()))
    }

    /// The bytes that the last `-Xss`, `-Xms` or `-Xmx` asks for, or 0 if none does.
    pub fn size(&self, option: &str) -> u64 {
        self.last(option).and_then(parse_size).unwrap_or(0)
    }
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
