//! Notes what a distribution's scripts may ask of the runtime. A script cannot be followed without running it, so
//! all of it counts.

use std::collections::BTreeSet;

use rpack_contract::options::parser::takes_value;

use super::folder::Distribution;
use super::scripts;
use crate::wildcards;

/// Only the JVM options that begin with one of these can call for a module.
const OPTION_STARTS: [&str; 8] =
    ["--add-", "--enable-", "-XX:", "-Xrun", "-agentlib:", "-javaagent:", "-splash:", "-D"];
/// These name a file with more options, which is not known before the script runs.
const OPTIONS_WITH_FILES: [&str; 2] = ["-XX:Flags=", "-XX:VMOptionsFile="];
/// Scripts also take options from such files.
const OPTION_FILES: [&str; 8] =
    ["*.ini", "*.args", "bin/*.conf", "bin/*options", "conf*/*options", "conf*/*opts", "conf*/*.sh", "conf*/*.ini"];

#[derive(Default)]
pub struct ScriptWords {
    /// Each option and its value are one word.
    pub jvm_options: BTreeSet<String>,
    /// The programs that are named as files of some `bin` folder, such as `javac` in `$JAVA_HOME/bin/javac`.
    pub commands: BTreeSet<String>,
}

impl ScriptWords {
    pub fn read(distribution: &Distribution) -> Self {
        let root = &distribution.root;
        let scripts = distribution.scripts.iter().flat_map(|script| script.paths()).map(|path| root.join(path));
        let option_files = OPTION_FILES.iter().flat_map(|pattern| wildcards::find(root, pattern));
        let mut found = Self::default();
        for text in scripts.chain(option_files).filter_map(|source| scripts::read(&source)) {
            found.add(&text);
        }
        found
    }

    fn add(&mut self, text: &str) {
        let words: Vec<&str> = scripts::words(text).collect();
        for (index, word) in words.iter().enumerate() {
            self.commands.extend(command_in(word));
            let Some(option) = option_in(word) else { continue };
            if !takes_value(option.as_bytes()) {
                self.jvm_options.insert(option.to_owned());
            } else if let Some(value) = words.get(index + 1) {
                self.jvm_options.insert(format!("{option}={}", until_quote(value)));
            }
        }
    }
}

/// An option may follow an assignment, as in `OPTS="-Da=b`.
fn option_in(word: &str) -> Option<&str> {
    let option = until_quote(&word[word.find('-')?..]);
    let begins_with_any = |starts: &[&str]| starts.iter().any(|start| option.starts_with(start));
    if begins_with_any(&OPTION_STARTS) && !begins_with_any(&OPTIONS_WITH_FILES) { Some(option) } else { None }
}

fn until_quote(text: &str) -> &str {
    text.split(['"', '\'']).next().unwrap_or(text)
}

fn command_in(word: &str) -> Option<String> {
    let word = word.replace('\\', "/");
    let (_, rest) = word.rsplit_once("/bin/")?;
    Some(rest.chars().take_while(char::is_ascii_alphabetic).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_and_commands_are_found_outside_comments() {
        let mut found = ScriptWords::default();
        found.add(
            "# -XX:+Commented\nOPTS=\"-Da=b --add-modules jdk.jfr\"\n@rem -Db\nset \"X=-XX:Flags=f\"\n\
             \"$JAVA_HOME\"/bin/javac -d out\n\"%JAVA_HOME%\\bin\\jcmd.exe\" 1",
        );
        assert_eq!(Vec::from_iter(&found.jvm_options), ["--add-modules=jdk.jfr", "-Da=b"]);
        assert_eq!(Vec::from_iter(&found.commands), ["javac", "jcmd"]);
    }
}
