//! Gathers the words of every source of JVM options, in the order in which later ones win.

use std::io::ErrorKind;
use std::path::Path;
use std::{env, fs, process};

use bstr::ByteSlice;
use rpack_contract::app::settings::Entry;
use rpack_contract::options::variables::JDK_OPTIONS;
use rpack_contract::options::{Word, split};

use super::app::App;
use super::script_arguments::{self, ScriptArguments};
use super::script_variables;
use crate::os::{self, Argument};
use crate::support::failure::Failure;
use crate::support::trace::trace;

/// The origin of the options that the app was packed with.
pub const PACKED: &str = "the app's packed options";
/// An argument that begins with this is a JVM option, if the app allows that.
const JVM_ARGUMENT_PREFIX: &[u8] = b"-J";

/// This also takes out of `args` what is not meant for the app. One of those may choose another main class.
pub fn gather(app: &mut App, args: &mut Vec<Argument>) -> Result<Vec<Word>, Failure> {
    if app.settings.ignore_user_options {
        let mut words = options_since_java_9(app);
        words.extend(packed(app, &app.settings.jvm_options));
        words.extend(final_options(app));
        return expand_argfiles(words);
    }

    warn_of_unread_files(app);
    let mut script_arguments = ScriptArguments::take(app, args)?;
    if let Some(class) = script_arguments.main_class.take() {
        app.settings.entry = Entry::Class(class);
    }
    let is_verbose = script_arguments.is_verbose;
    let words = expand_argfiles(with_users_options(app, script_arguments, args)?)?;
    if is_verbose && !app.runs_in_twin() {
        script_arguments::show_options(&words);
    }
    Ok(words)
}

/// A start script and `java` read the variables themselves, so their options would count twice.
pub fn gather_for_script(app: &App, args: &mut Vec<Argument>) -> Result<Vec<Word>, Failure> {
    let mut words = packed(app, &app.settings.jvm_options);
    if !app.settings.ignore_user_options {
        words.extend(from_options_files(app)?);
        if app.settings.allow_jvm_args {
            words.extend(take_jvm_arguments(args));
        }
    }
    expand_argfiles(words)
}

fn with_users_options(app: &App, from_script: ScriptArguments, args: &mut Vec<Argument>) -> Result<Vec<Word>, Failure> {
    let settings = &app.settings;
    let habits = &settings.script_habits;
    let packed_options = Packed::around_arguments_file(app);
    let mut file_options = from_script.file_options;

    let mut words = from_jdk_variable(app)?;
    words.extend(options_since_java_9(app));
    words.extend(script_variables::options(app, &habits.leading_variables)?);
    words.extend(packed_options.before_file);
    if habits.arguments_file.as_ref().is_some_and(|file| !file.holds_jvm_options) {
        words.append(&mut file_options);
    }
    words.extend(packed_options.after_file);
    words.extend(from_options_files(app)?);
    words.extend(from_script.options);
    // These are still here only if the script passes them last.
    words.extend(file_options);
    words.extend(script_variables::options(app, &habits.option_variables)?);
    if !habits.reads_variable(&settings.options_variable()) {
        words.extend(from_variable(&settings.options_variable())?);
    }
    words.extend(final_options(app));
    // A script that takes `-J` itself has left only those that are the app's.
    if settings.allow_jvm_args && habits.option_prefixes.is_empty() {
        words.extend(take_jvm_arguments(args));
    }
    Ok(words)
}

/// The packed options without those that came from the script's file, which is read again at each launch.
struct Packed {
    before_file: Vec<Word>,
    after_file: Vec<Word>,
}

impl Packed {
    fn around_arguments_file(app: &App) -> Self {
        let all = &app.settings.jvm_options[..];
        let file = app.settings.script_habits.arguments_file.as_ref();
        let from_file = file.map(|file| &file.packed_options[..]).unwrap_or_default();
        for start in 0..all.len() {
            if !from_file.is_empty()
                && let Some(after_file) = all[start..].strip_prefix(from_file)
            {
                return Self { before_file: packed(app, &all[..start]), after_file: packed(app, after_file) };
            }
        }
        Self { before_file: packed(app, all), after_file: Vec::new() }
    }
}

fn packed(app: &App, options: &[String]) -> Vec<Word> {
    let texts = options.iter().flat_map(|option| split::option(option.as_bytes()));
    texts.map(|text| Word::new(app.expand_bytes(&text), PACKED)).collect()
}

fn options_since_java_9(app: &App) -> Vec<Word> {
    if app.settings.java <= 8 {
        return Vec::new();
    }
    packed(app, &app.settings.script_habits.options_since_java_9)
}

/// The options that a start script passes after all variables.
fn final_options(app: &App) -> Vec<Word> {
    let habits = &app.settings.script_habits;
    let mut words = packed(app, &habits.final_options);
    if let Some(name) = &habits.pid_property {
        words.push(Word::new(format!("-D{name}={}", process::id()), PACKED));
    }
    words
}

fn warn_of_unread_files(app: &App) {
    for path in app.paths(&app.settings.script_habits.unread_files) {
        if path.exists() && !app.runs_in_twin() {
            let instead = app.settings.options_file_name();
            let warning = format!("Warning: {} is not read. Put JVM options into {instead}.", path.display());
            os::print_error(warning.as_bytes());
        }
    }
}

fn from_jdk_variable(app: &App) -> Result<Vec<Word>, Failure> {
    // Java 8's launcher does not know this variable.
    if app.settings.java <= 8 {
        return Ok(Vec::new());
    }
    announce_jdk_variable(app);
    from_variable(JDK_OPTIONS)
}

pub fn announce_jdk_variable(app: &App) {
    // The launcher that started a twin has printed this already.
    if let Some(value) = env::var_os(JDK_OPTIONS)
        && !app.runs_in_twin()
    {
        os::print_error(&[b"NOTE: Picked up JDK_JAVA_OPTIONS: ", value.as_encoded_bytes()].concat());
    }
}

fn from_variable(name: &str) -> Result<Vec<Word>, Failure> {
    let value = env::var_os(name).unwrap_or_default();
    let texts = split::variable(&os::bytes(&value)).map_err(|cause| Failure::new(format!("{name}: {cause}")))?;
    Ok(texts.into_iter().map(|text| Word::new(text, name)).collect())
}

fn from_options_files(app: &App) -> Result<Vec<Word>, Failure> {
    let mut words = from_options_file(app, &app.home)?;
    if let Some(config_dir) = os::user_config_dir() {
        words.extend(from_options_file(app, &config_dir.join(&app.settings.identifier))?);
    }
    Ok(words)
}

/// Reads the launcher's `.vmoptions` file in `folder`, if there is one.
fn from_options_file(app: &App, folder: &Path) -> Result<Vec<Word>, Failure> {
    let path = folder.join(app.settings.options_file_name());
    trace!("options file {}", path.display());
    let text = match fs::read(&path) {
        Ok(text) => text,
        // A folder that this user cannot enter, as after `su`, holds no options of theirs.
        Err(error) if error.kind() == ErrorKind::NotFound || !path.exists() => return Ok(Vec::new()),
        Err(error) => return Err(Failure::cannot_read(&path, error)),
    };
    let words = split::vmoptions(&text, &path.display().to_string()).map_err(Failure::new)?;
    Ok(words.into_iter().map(|word| Word::new(app.expand_bytes(&word.text), word.origin)).collect())
}

/// All arguments after a `--` are the app's.
fn take_jvm_arguments(args: &mut Vec<Argument>) -> Vec<Word> {
    let end = args.iter().position(|arg| arg.text == "--").unwrap_or(args.len());
    let mut words = Vec::new();
    for arg in args.extract_if(..end, |arg| arg.text.as_encoded_bytes().starts_with(JVM_ARGUMENT_PREFIX)) {
        let option = &arg.text.as_encoded_bytes()[JVM_ARGUMENT_PREFIX.len()..];
        words.extend(split::option(option).into_iter().map(|text| Word::new(text, "a -J argument")));
    }
    words
}

/// Replaces each `@file` by the words in that file. `@@` stands for a plain `@`.
fn expand_argfiles(words: Vec<Word>) -> Result<Vec<Word>, Failure> {
    let mut expanded = Vec::with_capacity(words.len());
    let mut is_disabled = false;
    for word in words {
        if word.text == "--disable-@files" {
            is_disabled = true;
        }
        let after_at_sign = word.text.strip_prefix(b"@").unwrap_or_default();
        if is_disabled || after_at_sign.is_empty() {
            expanded.push(word);
        } else if after_at_sign.starts_with(b"@") {
            expanded.push(Word::new(after_at_sign, word.origin));
        } else {
            expanded.extend(from_argfile(&after_at_sign.to_path_lossy(), &word.origin)?);
        }
    }
    Ok(expanded)
}

/// `named_in` is the origin of the word that names the file.
fn from_argfile(path: &Path, named_in: &str) -> Result<Vec<Word>, Failure> {
    let text = fs::read(path)
        .map_err(|error| Failure::new(format!("{named_in}: could not open `{}': {error}", path.display())))?;
    // What the JDK's variable may not hold, the files that it names may not hold either.
    let origin = if named_in == JDK_OPTIONS { named_in.to_owned() } else { path.display().to_string() };
    Ok(split::argfile(&text).into_iter().map(|text| Word::new(text, &origin)).collect())
}
