//! Reads the command line of `java`, as far as is needed to tell a plain launch from any other.

use std::fs;
use std::path::Path;

use rpack_contract::options::parser::takes_value;
use rpack_contract::options::split;

use crate::os::{self, Argument};

/// The launcher is known to treat the options that begin with these as `java` does.
const PLAIN_STARTS: [&str; 25] = [
    "-D",
    "-XX:",
    "-Xm",
    "-Xss",
    "-Xlog",
    "-Xverify:",
    "-Xshare:",
    "-verbose:",
    "-javaagent:",
    "-agentlib:",
    "-agentpath:",
    "-Xbootclasspath/a:",
    "-ea:",
    "-da:",
    "--class-path=",
    "--module-path=",
    "--add-exports=",
    "--add-modules=",
    "--add-opens=",
    "--add-reads=",
    "--enable-native-access=",
    "--enable-final-field-mutation=",
    "--illegal-access=",
    "--illegal-native-access=",
    "--sun-misc-unsafe-memory-access=",
];
const PLAIN_OPTIONS: [&str; 22] = [
    "-jar",
    "-version",
    "-cp",
    "-classpath",
    "--class-path",
    "-p",
    "--module-path",
    "--add-exports",
    "--add-modules",
    "--add-opens",
    "--add-reads",
    "--enable-preview",
    "-server",
    "-client",
    "-ea",
    "-da",
    "-esa",
    "-dsa",
    "-enableassertions",
    "-Xint",
    "-Xrs",
    "-Xbatch",
];
const PLAIN_STARTS_ON_MACOS: [&str; 3] = ["-Xdock:name=", "-Xdock:icon=", "-XstartOnFirstThread"];
/// These look plain, but `java` itself sets them or acts on them.
const UNUSUAL_STARTS: [&str; 4] = ["-Djava.class.path", "-Dsun.java.", "-XX:NativeMemoryTracking", "-XX:VMOptionsFile"];

/// The module to run is the next argument.
pub const MODULE_OPTIONS: [&[u8]; 2] = [b"-m", b"--module"];
pub const MODULE_PREFIX: &str = "--module=";

/// Where the JVM's options end. That is at the class, jar or module to run, or at an `@argfile`, which may name it.
pub fn end_of_options(args: &[Argument]) -> usize {
    let mut position = 0;
    while let Some(arg) = args.get(position) {
        let text = arg.text.as_encoded_bytes();
        let names_module = MODULE_OPTIONS.contains(&text) || text.starts_with(MODULE_PREFIX.as_bytes());
        if names_module || !text.starts_with(b"-") {
            return position;
        }
        position += if takes_value(text) || text == b"--source" { 2 } else { 1 };
    }
    args.len()
}

/// Puts the words of each `@argfile` in its place, up to the program's name, as `java` does.
///
/// Returns `None` for a file that `java` may read in another way, or could not read again.
pub fn with_argfiles_expanded(args: &[Argument]) -> Option<Vec<Argument>> {
    let mut args = args.to_vec();
    loop {
        let end = end_of_options(&args);
        let Some(path) = args.get(end).and_then(|arg| arg.text.to_str()?.strip_prefix('@')) else { return Some(args) };
        if path.starts_with('@') || !Path::new(path).is_file() {
            return None;
        }
        let text = fs::read(path).ok()?;
        let words = split::argfile(&text);
        if !text.is_ascii() || words.iter().any(|word| word.is_empty() || word.starts_with(b"@")) {
            return None;
        }
        args.splice(end..=end, words.iter().map(|word| Argument::literal(os::text_from_bytes(word))));
    }
}

/// Whether the launcher does with each of these options exactly what `java` would.
pub fn are_plain<'a>(mut options: impl Iterator<Item = &'a [u8]>) -> bool {
    while let Some(option) = options.next() {
        if !is_plain(option) {
            return false;
        }
        let is_plain_value = |value: &[u8]| !matches!(value.first(), None | Some(b'@' | b'-'));
        if takes_value(option) && !options.next().is_some_and(is_plain_value) {
            return false;
        }
    }
    true
}

fn is_plain(option: &[u8]) -> bool {
    let begins_with_any = |starts: &[&str]| starts.iter().any(|start| option.starts_with(start.as_bytes()));
    // `java` has messages of its own for a long option with an empty value.
    let lacks_value = option.starts_with(b"--") && option.ends_with(b"=");
    if lacks_value || begins_with_any(&UNUSUAL_STARTS) {
        return false;
    }
    begins_with_any(&PLAIN_STARTS)
        || PLAIN_OPTIONS.iter().any(|plain| option == plain.as_bytes())
        || (os::IS_MACOS && begins_with_any(&PLAIN_STARTS_ON_MACOS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_options_end_where_the_program_is_named() {
        let rest = |line: &str| {
            let args: Vec<_> = line.split(' ').map(|text| Argument::literal(text.into())).collect();
            line.split(' ').skip(end_of_options(&args)).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(rest("-cp a --add-opens b Main -x"), "Main -x");
        assert_eq!(rest("-jar -Da=b app.jar"), "app.jar");
        assert_eq!(rest("-p mods -m a/b"), "-m a/b");
        assert_eq!(rest("--module=a -x"), "--module=a -x");
        assert_eq!(rest("--source 21 tool"), "tool");
        assert_eq!(rest("-ea @more Main"), "@more Main");
        assert_eq!(rest("-cp"), "");
    }

    #[test]
    fn only_known_options_are_plain() {
        let plain = |line: &str| are_plain(line.split(' ').map(str::as_bytes));
        assert!(plain("-Xmx1g -Da= -cp a:b --add-opens a/b=c -XX:+UseZGC -jar"));
        for line in ["-cp", "-cp @a", "-cp -ea", "-p", "-splash:a", "-help", "-Djava.class.path=a", "--add-opens="] {
            assert!(!plain(line), "{line}");
        }
    }
}
