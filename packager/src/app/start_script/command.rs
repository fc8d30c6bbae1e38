//! Sorts the words that a script gives to `java` into what a launcher needs.

use rpack_contract::app::script_habits::ScriptHabits;
use rpack_contract::app::settings::APPHOME;
use rpack_contract::options::{Word, parser, split};

use super::script::{ROOT, Script};

/// Options are checked as for this release. Only their spelling depends on it.
const ANY_JAVA: u32 = 21;

/// Its paths start at the distribution's root, which itself is `.`, and have `/` between their parts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct JavaCommand {
    /// The entries are in order. One may be a folder, or end in `/*`, or not exist. It is empty for [`Main::Jar`].
    pub class_path: Vec<String>,
    pub module_path: Vec<String>,
    pub main: Main,
    /// Each is one word, as `--jvm-option` takes them. `${APPHOME}` stands for the distribution's root.
    pub jvm_options: Vec<String>,
    /// These come before the user's arguments, and may hold `${APPHOME}` too.
    pub args: Vec<String>,
    pub habits: ScriptHabits,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Main {
    Class(String),
    Jar(String),
    /// The text is `module` or `module/class`.
    Module(String),
}

impl JavaCommand {
    /// `words` are the arguments of `java`, without those that come from the user.
    pub(super) fn from_words(script: &Script, words: Vec<String>, habits: ScriptHabits) -> Option<Self> {
        if words.iter().any(|word| word.contains(char::REPLACEMENT_CHARACTER)) {
            return None;
        }
        let mut class_path = None;
        let mut module_path = Vec::new();
        let mut jvm_options = Vec::new();
        let mut words = words.into_iter();
        let main = loop {
            let option = next_option(&mut words)?;
            match option.split_once('=').unwrap_or((&option, "")) {
                ("-cp" | "-classpath" | "--class-path", list) => class_path = Some(list.to_owned()),
                ("-p" | "--module-path", list) => module_path = script.paths_from_root(list)?,
                ("-jar", "") => break Main::Jar(script.path_from_root(&words.next()?)?),
                ("-m" | "--module", "") => break Main::Module(plain_name(words.next()?)?),
                _ if option.starts_with('-') => jvm_options.push(for_launcher(&option)?),
                _ => break Main::Class(plain_name(option)?),
            }
        };
        let class_path = match (&main, class_path) {
            (Main::Jar(_), _) | (Main::Module(_), None) => Vec::new(),
            (Main::Module(_), Some(list)) if is_placeholder(&list) => Vec::new(),
            (_, list) => script.paths_from_root(&list?)?,
        };
        let args = words.map(|word| fixed_argument(&word)).collect::<Option<_>>()?;
        Some(Self { class_path, module_path, main, jvm_options, args, habits })
    }
}

/// Turns words that must all be plain JVM options into options as the launcher keeps them.
pub fn jvm_options(words: Vec<String>) -> Option<Vec<String>> {
    let mut options = Vec::new();
    let mut words = words.into_iter();
    while words.len() > 0 {
        options.push(for_launcher(&next_option(&mut words)?)?);
    }
    Some(options)
}

/// An option whose value is the next word is joined to it, as in `--add-opens=a/b=c`.
fn next_option(words: &mut impl Iterator<Item = String>) -> Option<String> {
    let word = words.next()?;
    if parser::takes_value(word.as_bytes()) { Some(format!("{word}={}", words.next()?)) } else { Some(word) }
}

/// Returns `None` for an option that the launcher refuses, and for one that changes what is started.
fn for_launcher(option: &str) -> Option<String> {
    let parsed = parser::parse(vec![Word::new(option, "")], ANY_JAVA, |_| false).ok()?;
    let is_one_word = !split::is_several_options(option.as_bytes()) && split::option(option.as_bytes()).len() == 1;
    if !is_one_word || !parsed.query.is_empty() || parsed.class_path.is_some() {
        return None;
    }
    Some(option.replace(ROOT, APPHOME))
}

/// Gradle writes nothing, or a pair of quotes, for a class path with no entries.
fn is_placeholder(class_path: &str) -> bool {
    ["", r#""""#, r#"\"\""#].contains(&class_path)
}

/// The name of a class or a module, and so no `@argfile` or path.
fn plain_name(name: String) -> Option<String> {
    let is_allowed = |letter: char| letter.is_alphanumeric() || "._$/".contains(letter);
    if !name.is_empty() && name.chars().all(is_allowed) { Some(name) } else { None }
}

/// A shell, or `java.exe`, may put the names of files in place of a word with wildcards.
fn fixed_argument(word: &str) -> Option<String> {
    if word.contains(['*', '?', '[', '{']) { None } else { Some(word.replace(ROOT, APPHOME)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `^` stands for the root.
    fn command(line: &str) -> Option<JavaCommand> {
        let words = line.replace('^', ROOT).split(' ').map(String::from).collect();
        JavaCommand::from_words(&Script::for_test("bin/tool", ""), words, ScriptHabits::default())
    }

    #[test]
    fn the_last_class_path_counts_and_options_become_one_word_each() {
        let command = command("-cp x --add-opens a/b=c -Dd=^/e -classpath ^/b.jar:^/a.jar p.Main -f ^").unwrap();
        assert_eq!(command.class_path, ["b.jar", "a.jar"]);
        assert_eq!(command.jvm_options, ["--add-opens=a/b=c", "-Dd=${APPHOME}/e"]);
        assert_eq!(command.main, Main::Class("p.Main".into()));
        assert_eq!(command.args, ["-f", "${APPHOME}"]);
    }

    #[test]
    fn a_jar_or_a_module_may_be_started() {
        let jar = command("-classpath \"\" -jar ^/lib/a.jar").unwrap();
        assert_eq!((jar.main, jar.class_path), (Main::Jar("lib/a.jar".into()), Vec::new()));
        let module = command("-classpath \"\" --module-path ^/lib --module m/p.Main").unwrap();
        assert_eq!((module.main, module.module_path), (Main::Module("m/p.Main".into()), vec!["lib".to_owned()]));
    }

    #[test]
    fn what_the_launcher_would_do_otherwise_is_not_understood() {
        for line in [
            "Main",
            "-cp ^/a.jar",
            "-cp ^/a.jar: Main",
            "-cp ^/a.jar:conf Main",
            "-cp ^/a.jar @options Main",
            "-cp ^/a.jar -version Main",
            "-cp ^/a.jar Main *.txt",
            "-jar /opt/a.jar",
        ] {
            assert_eq!(command(line), None, "{line}");
        }
    }
}
