//! Reads `rpack.toml`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml::de::{DeTable, DeValue};

use super::options::{DEFAULT_OUTPUT, Options};
use super::paths;
use crate::error::{Hint, closest, misuse};
use crate::target::Target;
use crate::wildcards;

pub const NAME: &str = "rpack.toml";
/// A hint lists no more keys than this.
const MOST_KEYS_LISTED: usize = 10;

/// Options that are only for the targets that `selector` includes.
pub(super) struct TargetTable {
    pub selector: String,
    pub options: Options,
}

/// The project file in `folder`. Its name may be in any letter case, as on Windows and macOS.
pub fn in_folder(folder: &Path) -> Option<PathBuf> {
    let exact = folder.join(NAME);
    if exact.is_file() {
        return Some(exact);
    }
    let is_named_so = |path: &Path| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(NAME));
    wildcards::find(folder, "*.toml").into_iter().find(|path| is_named_so(path) && path.is_file())
}

pub(super) fn read(path: &Path, format_names: &[&str]) -> Result<Options> {
    // UTF-16 with no byte order mark is valid UTF-8, but is full of NULs.
    let text = String::from_utf8(fs_err::read(path)?).ok().filter(|text| !text.contains('\0'));
    let text = text.with_context(|| format!("{} is not UTF-8 text", path.display())).hint("save it as UTF-8")?;
    let mut options = parse(&text, &path.display().to_string(), format_names)?;
    options.output.get_or_insert_with(|| DEFAULT_OUTPUT.into());
    paths::rebase(&mut options, path.parent().unwrap_or(Path::new("")));
    Ok(options)
}

/// `file` is the name that messages give the text.
pub fn parse(text: &str, file: &str, format_names: &[&str]) -> Result<Options> {
    let mut options: Options = match toml::from_str(text) {
        Ok(options) => options,
        Err(error) => return Mistake::from_parser(&error, text).report(text, file),
    };
    if let Some(mistake) = Mistake::in_formats(&options, text, format_names) {
        return mistake.report(text, file);
    }
    options.targets.append(&mut options.target.list);
    for (selector, table) in &options.target.tables {
        check_target_table(selector, table).with_context(|| format!("in [target.{selector}] of {file}"))?;
    }
    Ok(options)
}

/// Reads `TARGET:KEY=VALUE` as the table that it stands for.
pub(super) fn parse_target_option(text: &str, format_names: &[&str]) -> Result<TargetTable> {
    let (selector, assignment) = text.split_once(':').unwrap_or_default();
    let Some((key, value)) = assignment.split_once('=') else {
        misuse!("--target-option {text} is not TARGET:KEY=VALUE";
                "for example: --target-option macos:jvm-option=-Dsun.java2d.metal=true");
    };
    // The value is text if the key takes text. Otherwise it is TOML, as in `gui=true`.
    let quoted = toml::Value::from(value);
    let options = match parse(&format!("{key} = {quoted}"), "--target-option", format_names) {
        Ok(options) => options,
        Err(error) => parse(&format!("{key} = {value}"), "", format_names).map_err(|_| error)?,
    };
    check_target_table(selector, &options)?;
    Ok(TargetTable { selector: selector.to_owned(), options })
}

fn check_target_table(selector: &str, options: &Options) -> Result<()> {
    if !Target::ALL.iter().any(|target| target.is_selected_by(selector)) {
        let names: Vec<String> = Target::ALL.iter().map(Target::to_string).collect();
        misuse!("`{selector}` is no target"; "use linux, windows, macos, or one of {}", names.join(", "));
    }
    let has_target_key = !options.target.tables.is_empty() || !options.target.list.is_empty();
    let key = match options.key_for_all_targets() {
        Some(key) => key,
        None if has_target_key => "target".to_owned(),
        None => return Ok(()),
    };
    misuse!("`{key}` cannot differ between targets"; "set it for all of them, above the first table")
}

/// What is wrong at one place in the file.
struct Mistake {
    /// The offset in the text, in bytes.
    position: usize,
    problem: String,
    hint: String,
}

impl Mistake {
    fn from_parser(error: &toml::de::Error, text: &str) -> Self {
        let position = error.span().map_or(0, |span| span.start);
        let message = error.message();
        // serde's message quotes the unknown word, and then all the known ones.
        let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
        if let [word, known @ ..] = quoted.as_slice() {
            if message.starts_with("unknown field `") {
                return Self::unknown_key(position, word, known);
            }
            if message.starts_with("unknown variant `") {
                return Self::unknown_value(position, word, known);
            }
        }

        let (_, line) = line_at(text, position);
        let hint = if line.starts_with("[target.") {
            "beside [target.<name>] tables, list the targets as `targets = [...]`"
        } else if line.contains('\\') {
            "write paths with / or in 'single quotes'"
        } else {
            "a line is key = \"text\", key = true or key = [\"a\", \"b\"]"
        };
        Self { position, problem: message.to_owned(), hint: hint.to_owned() }
    }

    /// The parser cannot check the names of formats, since a later step defines them.
    fn in_formats(options: &Options, text: &str, known: &[&str]) -> Option<Self> {
        let in_tables = options.target.tables.values().flat_map(|table| &table.format);
        let unknown = options.format.iter().chain(in_tables).find(|name| !known.contains(&name.as_str()))?;
        Some(Self::unknown_value(position_of_format(text, unknown).unwrap_or(0), unknown, known))
    }

    fn unknown_key(position: usize, word: &str, known: &[&str]) -> Self {
        let mut hint = format!("use one of {}", known.join(", "));
        if known.len() > MOST_KEYS_LISTED {
            hint = "keys are the long options of `rpack --help`".to_owned();
        }
        Self { position, problem: format!("unknown key `{word}`"), hint: suggestion(word, known).unwrap_or(hint) }
    }

    fn unknown_value(position: usize, word: &str, known: &[&str]) -> Self {
        let hint = suggestion(word, known).unwrap_or_else(|| format!("use one of {}", known.join(", ")));
        Self { position, problem: format!("unknown value `{word}`"), hint }
    }

    fn report<T>(self, text: &str, file: &str) -> Result<T> {
        let (number, line) = line_at(text, self.position);
        misuse!("{file}, line {number}: {}\n  {number} | {line}", self.problem; "{}", self.hint)
    }
}

/// Suggests a known word that ends with `word`, as `app-version` does for `version`, or else a similar one.
fn suggestion(word: &str, known: &[&str]) -> Option<String> {
    let longer = known.iter().copied().find(|name| name.ends_with(&format!("-{word}")));
    let similar = longer.or_else(|| closest(word, known.iter().copied()))?;
    Some(format!("did you mean `{similar}`?"))
}

/// The number and the text of the line that holds `position`.
fn line_at(text: &str, position: usize) -> (usize, &str) {
    let earlier_lines = text[..text.floor_char_boundary(position)].matches('\n').count();
    let line = text.lines().nth(earlier_lines).unwrap_or_default();
    (earlier_lines + 1, line.trim_start_matches('\u{feff}').trim())
}

/// Where `name` stands in the value of a `format` key, at the top of the file or in a target's table.
fn position_of_format(text: &str, name: &str) -> Option<usize> {
    let document = DeTable::parse(text).ok()?.into_inner();
    let mut tables = vec![&document];
    if let Some(DeValue::Table(targets)) = document.get("target").map(|value| value.get_ref()) {
        tables.extend(targets.values().filter_map(|table| table.get_ref().as_table()));
    }
    let mut spans = tables.iter().filter_map(|table| table.get("format")).map(|value| value.span());
    spans.find_map(|span| Some(span.start + text[span].find(name)?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::Args;

    #[test]
    fn every_flag_is_a_key() {
        let command = Options::augment_args(clap::Command::new("rpack"));
        for flag in command.get_arguments().filter_map(|arg| arg.get_long()) {
            let error = parse(&format!("{flag} = 1.5"), "f", &[]).unwrap_err();
            assert!(!format!("{error:#}").contains("unknown key"), "{flag}");
        }
    }

    #[test]
    fn an_unknown_format_is_shown_on_its_own_line() {
        let text = "name = 'zipp'\nformat = 'zip'\n[target.linux]\nformat = [\n  'deb',\n  'zipp',\n]";
        let error = format!("{:#}", parse(text, "f", &["zip", "deb"]).unwrap_err());
        assert!(error.contains("f, line 6: unknown value `zipp`") && error.contains("did you mean `zip`?"), "{error}");
    }

    #[test]
    fn values_take_the_forms_that_people_write() {
        let text = "\u{feff}jdk = 21\r\nformat = 'zip, deb'\r\ntarget = 'linux-x64'\r\n\
            add-launcher = ['a=b.C,gui', { name = 'd', arg = 'e,f' }]";
        let options = parse(text, "f", &["zip", "deb"]).unwrap();
        assert_eq!(options.jdk, ["21"]);
        assert_eq!(options.format, ["zip", "deb"]);
        assert_eq!(options.targets, [Target::LINUX_X64]);
        assert!(options.add_launcher[0].gui);
        assert_eq!(options.add_launcher[1].arg, ["e,f"]);
    }
}
