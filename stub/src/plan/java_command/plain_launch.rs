//! Turns a command line of `java` into a plan, if it runs a program with plain options or asks for `-version`.

use std::env;
use std::path::{Path, PathBuf};

use bstr::BString;
use rpack_contract::app::settings::Entry;
use rpack_contract::class_archive;
use rpack_contract::options::parser::Stream;
use rpack_contract::options::paths::main_module_option;
use rpack_contract::options::variables::JDK_OPTIONS;
use rpack_contract::options::{Word, split};

use super::command_line::{MODULE_OPTIONS, MODULE_PREFIX, are_plain, end_of_options, with_argfiles_expanded};
use super::manifest::Manifest;
use super::shipped_jars;
use crate::os::{self, Argument};
use crate::plan::app::App;
use crate::plan::decision::Plan;
use crate::plan::wildcard;

const COMMAND_LINE: &str = "the command line";
const JAR_OPTION: &str = "-jar";
const VERSION_OPTION: &str = "-version";

/// Puts `options` after the JVM options of a command line, so that they win. One that runs no program stays as it is.
pub fn with_added_options(mut args: Vec<Argument>, options: &[BString]) -> Vec<Argument> {
    let end = end_of_options(&args);
    if end < args.len() {
        args.splice(end..end, options.iter().map(|option| Argument::literal(os::text_from_bytes(option))));
    }
    args
}

/// Returns `None` if the launch is for the JDK's `java`. So is any that would fail, since its messages are the model.
pub fn plan_if_plain(mut app: App, args: &[Argument]) -> Option<Plan> {
    if app.settings.java < class_archive::FIRST_JAVA {
        return None;
    }
    let args = with_argfiles_expanded(args)?;
    let (options, rest) = args.split_at(end_of_options(&args));
    let mut words = plain_words(options)?;
    let runs_jar = take_option(&mut words, JAR_OPTION);
    if take_option(&mut words, VERSION_OPTION) {
        return if rest.is_empty() && !runs_jar { plan_for_version(app, words) } else { None };
    }

    if let Some((module, app_args)) = named_module(rest) {
        return if runs_jar { None } else { plan_for_module(app, words, module, app_args) };
    }

    let (program, app_args) = rest.split_first()?;
    let name = program.text.to_str()?;
    if name.starts_with(['@', '-']) || program.is_pattern {
        return None;
    }
    app.settings.entry = if runs_jar { Entry::Jar } else { class_entry(name)? };
    if runs_jar {
        app.settings.manifest.agent = plain_manifest(Path::new(name))?.get("Launcher-Agent-Class").is_some();
    }
    let mut plan = Plan::from_words(app, words, app_args.to_vec()).ok()?;
    if runs_jar {
        plan.class_path = vec![PathBuf::from(name)];
    } else if plan.options.class_path.is_none() {
        plan.class_path = class_path_from_variable().unwrap_or_else(|| vec![".".into()]);
    }
    let jars = shipped_jars::leading_jars(&plan.app, &plan.class_path);
    shipped_jars::use_as_class_path(&mut plan.app, jars);
    Some(plan)
}

fn class_path_from_variable() -> Option<Vec<PathBuf>> {
    Some(wildcard::expand(&os::bytes(env::var_os("CLASSPATH")?)))
}

/// Returns the `module/class` that `args` begin by naming, and the arguments after it.
fn named_module(args: &[Argument]) -> Option<(&str, &[Argument])> {
    let (first, rest) = args.split_first()?;
    if MODULE_OPTIONS.contains(&first.text.as_encoded_bytes()) {
        let (module, rest) = rest.split_first()?;
        return Some((module.text.to_str()?, rest));
    }
    Some((first.text.to_str()?.strip_prefix(MODULE_PREFIX)?, rest))
}

fn plan_for_module(mut app: App, mut words: Vec<Word>, module: &str, app_args: &[Argument]) -> Option<Plan> {
    if !module.is_ascii() || !module.starts_with(char::is_alphabetic) {
        return None;
    }
    app.settings.entry = Entry::Module(module.to_owned());
    words.push(Word::new(main_module_option(module), COMMAND_LINE));
    let mut plan = Plan::from_words(app, words, app_args.to_vec()).ok()?;
    if plan.options.class_path.is_none() {
        plan.class_path = class_path_from_variable().unwrap_or_default();
    }
    Some(plan)
}

/// The words of the JDK's variable, and then those of the command line.
fn plain_words(options: &[Argument]) -> Option<Vec<Word>> {
    let from_variable = split::variable(&os::bytes(env::var_os(JDK_OPTIONS).unwrap_or_default())).ok()?;
    let names_program = |text: &BString| {
        [JAR_OPTION, VERSION_OPTION, "-cp", "-classpath", "--class-path"]
            .iter()
            .any(|name| text.starts_with(name.as_bytes()))
    };
    if from_variable.iter().any(names_program) {
        return None;
    }
    let mut words: Vec<Word> = from_variable.into_iter().map(|text| Word::new(text, JDK_OPTIONS)).collect();
    words.extend(options.iter().map(|option| Word::new(os::bytes(&option.text), COMMAND_LINE)));
    if are_plain(words.iter().map(|word| word.text.as_slice())) { Some(words) } else { None }
}

/// Returns whether the option was among the words.
fn take_option(words: &mut Vec<Word>, option: &str) -> bool {
    let count = words.len();
    words.retain(|word| word.text != option);
    words.len() < count
}

/// Many scripts ask for the version at every start, which takes a JVM of its own.
fn plan_for_version(mut app: App, words: Vec<Word>) -> Option<Plan> {
    app.settings.entry = Entry::Class(String::new());
    let mut plan = Plan::from_words(app, words, Vec::new()).ok()?;
    plan.options.show_version = Some(Stream::Stderr);
    plan.runs_main = false;
    Some(plan)
}

fn plain_manifest(jar: &Path) -> Option<Manifest> {
    let manifest = Manifest::of_jar(jar)?;
    let is_plain = manifest.get("Main-Class").is_some() && manifest.get("SplashScreen-Image").is_none();
    if is_plain { Some(manifest) } else { None }
}

/// `java` compiles a source file, and decodes other letters by the locale.
fn class_entry(name: &str) -> Option<Entry> {
    let is_plain = name.is_ascii() && !name.is_empty() && !name.ends_with(".java");
    if is_plain { Some(Entry::Class(name.to_owned())) } else { None }
}
