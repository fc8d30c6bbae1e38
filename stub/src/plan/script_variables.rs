//! Reads the variables that the app's start script would read, if the launcher stands in for a generated one.

use std::env;
use std::path::PathBuf;

use bstr::{BString, ByteSlice};
use rpack_contract::app::script_habits::Splitting;
use rpack_contract::options::{Word, script_words};

use super::app::App;
use super::wildcard;
use crate::os::{self, windows_syntax::command_line};
use crate::support::failure::Failure;

const CLASS_PATH_OPTIONS: [&str; 3] = ["-cp", "-classpath", "--class-path"];
const MODULE_PATH_OPTIONS: [&str; 2] = ["-p", "--module-path"];

pub fn options(app: &App, names: &[String]) -> Result<Vec<Word>, Failure> {
    let mut words = Vec::new();
    for name in names {
        let value = os::bytes(env::var_os(name).unwrap_or_default());
        let texts = split(&value, app.settings.script_habits.splitting)
            .map_err(|cause| Failure::new(format!("{name}: {cause}")))?;
        words.extend(texts.into_iter().map(|text| Word::new(text, name)));
    }
    Ok(without_paths(app, words))
}

pub fn split(text: &[u8], splitting: Splitting) -> Result<Vec<BString>, &'static str> {
    match splitting {
        Splitting::Blanks => Ok(script_words::at_blanks(text)),
        Splitting::Xargs => script_words::as_xargs(text),
        Splitting::Eval => script_words::as_eval(text, &variable_for_eval),
        Splitting::Windows => {
            let line: Vec<u16> = text.to_str_lossy().encode_utf16().collect();
            Ok(command_line::split(&line).iter().map(|word| String::from_utf16_lossy(&word.text).into()).collect())
        }
    }
}

/// The script sets variables such as `APP_HOME` for itself, so their values in the environment are not the ones meant.
fn variable_for_eval(name: &[u8]) -> Option<Vec<u8>> {
    if [&b"APP_HOME"[..], b"APP_NAME", b"APP_BASE_NAME", b"CLASSPATH"].contains(&name) {
        return None;
    }
    Some(os::bytes(env::var_os(os::text_from_bytes(name)).unwrap_or_default()))
}

/// The script names its class path and module path after the user's options, and `java` takes the last of each.
pub fn without_paths(app: &App, words: Vec<Word>) -> Vec<Word> {
    let mut kept = Vec::new();
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let name = word.text.split(|&byte| byte == b'=').next().unwrap_or_default();
        let is_among = |options: &[&str]| options.iter().any(|option| option.as_bytes() == name);
        let is_overridden =
            is_among(&CLASS_PATH_OPTIONS) || (is_among(&MODULE_PATH_OPTIONS) && !app.settings.module_path.is_empty());
        if !is_overridden {
            kept.push(word);
        } else if word.text == name {
            words.next();
        }
    }
    kept
}

/// The entries that the user puts before the app's own class path.
pub fn class_path_prefix(app: &App) -> Vec<PathBuf> {
    let Some(name) = &app.settings.script_habits.class_path_variable else { return Vec::new() };
    let value = env::var_os(name).unwrap_or_default();
    if app.settings.ignore_user_options || value.is_empty() {
        return Vec::new();
    }
    wildcard::expand(&os::bytes(value))
}
