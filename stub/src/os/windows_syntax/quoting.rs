//! Writes arguments into a Windows command line, for `java.exe` or for a batch file.
//!
//! cmd.exe reads a batch file's arguments as code: once in its own command line, and again wherever
//! the file uses them. It knows no escape for a quote, so a quote is doubled. That keeps all of an
//! argument within quotes however often it is read, and `java.exe` takes the pair for one quote.

use crate::os::common::Argument;

/// These mean nothing to cmd.exe or to `java.exe`.
const PLAIN_SIGNS: &str = r"#$+-./:@\_~";
const WILDCARDS: [char; 2] = ['*', '?'];
/// A batch file's `%1` ends at these, but they cannot start a command.
const SEPARATORS: [char; 3] = ['=', ',', ';'];
/// `%cd:~,%` is an empty part of a variable that always exists. After it, the `%` before it can begin no name.
const ESCAPED_PERCENT: &str = "%%cd:~,%";
/// The escape for `%` needs extensions, `!` must not expand, and the registry's AutoRun commands must not run.
const CMD_SWITCHES: &str = "/e:ON /v:OFF /d /c";
/// cmd.exe reads no more UTF-16 units than this.
const LONGEST_CMD_LINE: usize = 8191;

/// The part of `java.exe`'s command line that follows the program.
pub fn for_java(args: &[Argument]) -> String {
    args.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

/// The part of cmd.exe's command line that follows the program. An error tells why there can be none.
pub fn for_batch_file(script: &str, args: &[Argument]) -> Result<String, String> {
    let mut command = format!("\"{script}\"");
    for (index, arg) in args.iter().enumerate() {
        let is_unsafe = |letter: char| letter.is_ascii_control() && letter != '\t';
        if arg.text.to_str().is_none_or(|text| text.contains(is_unsafe)) {
            return Err(format!(
                "argument {} has a line break or another character that a batch file cannot be given",
                index + 1
            ));
        }
        command.push(' ');
        command.push_str(&quoted(arg));
    }
    // cmd.exe takes off the outermost quotes.
    let line = format!("{CMD_SWITCHES} \"{}\"", command.replace('%', ESCAPED_PERCENT));
    if line.encode_utf16().count() > LONGEST_CMD_LINE {
        return Err(format!("the arguments are too long for a batch file, which takes {LONGEST_CMD_LINE} characters"));
    }
    Ok(line)
}

/// Many scripts fail on quotes that they do not expect, so a harmless argument gets none that its user did not type.
fn quoted(arg: &Argument) -> String {
    let text = arg.text.to_string_lossy();
    let is_harmless = |letter: char| {
        let may_stay_as_typed = WILDCARDS.contains(&letter) || SEPARATORS.contains(&letter);
        if !letter.is_ascii() {
            return !letter.is_whitespace();
        }
        letter.is_ascii_alphanumeric() || PLAIN_SIGNS.contains(letter) || (arg.is_bare && may_stay_as_typed)
    };
    if !text.is_empty() && text.chars().all(is_harmless) {
        return text.into_owned();
    }
    if !arg.is_pattern {
        return in_quotes(&text);
    }
    // Java expands only the wildcards that are outside quotes.
    let mut result = String::new();
    for part in text.split_inclusive(WILDCARDS) {
        let before_wildcard = part.trim_end_matches(WILDCARDS);
        if !before_wildcard.is_empty() {
            result.push_str(&in_quotes(before_wildcard));
        }
        result.push_str(&part[before_wildcard.len()..]);
    }
    result
}

/// Backslashes escape only before a quote, so only those are doubled.
fn in_quotes(text: &str) -> String {
    let mut result = String::new();
    for part in text.split('"') {
        let trailing_backslashes = &part[part.trim_end_matches('\\').len()..];
        result.extend(["\"", part, trailing_backslashes, "\""]);
    }
    result
}

#[cfg(test)]
mod tests {
    use super::super::command_line::split;
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    fn typed(line: &str) -> Vec<Argument> {
        let words = split(&line.encode_utf16().collect::<Vec<_>>());
        let text = |units: &[u16]| String::from_utf16(units).unwrap().into();
        words
            .iter()
            .map(|w| Argument { text: text(&w.text), is_pattern: w.is_pattern, is_bare: !w.has_quotes })
            .collect()
    }

    #[test]
    fn harmless_arguments_stay_as_they_were_typed() {
        let line = r#"run -Da=b "-Dc=d" *.txt "*.txt" "a b"*".txt" C:\dir\ """#;
        assert_eq!(for_java(&typed(line)), line);
    }

    #[test]
    fn a_batch_file_gets_no_code() {
        let line = for_batch_file(r"C:\a b\x.bat", &typed(r#"a&b %PATH% \"|x"#)).unwrap();
        assert_eq!(line, r#"/e:ON /v:OFF /d /c ""C:\a b\x.bat" "a&b" "%%cd:~,%PATH%%cd:~,%" """|x"""#);
    }

    #[test]
    fn what_cmd_would_cut_off_is_refused() {
        let refusal = |text: String| for_batch_file("x.bat", &[Argument::literal(text.into())]).unwrap_err();
        assert!(refusal("a\nb".into()).starts_with("argument 1 has a line break"));
        assert!(refusal("a".repeat(LONGEST_CMD_LINE)).contains("too long"));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_text_comes_back_and_its_signs_are_in_quotes(text in "[a \"\\\\*&|<>^()!=é]{0,8}", is_pattern: bool) {
            let is_pattern = is_pattern && text.contains('*');
            let line = for_java(&[Argument { text: text.clone().into(), is_pattern, is_bare: false }]);
            let read_back: Vec<_> = typed(&line).into_iter().map(|arg| (arg.text, arg.is_pattern)).collect();
            prop_assert_eq!(read_back, [(text.into(), is_pattern)]);
            let outside_quotes: String = line.split('"').step_by(2).collect();
            prop_assert!(!outside_quotes.contains(['&', '|', '<', '>', '^', '(', ')', ' ']), "{}", line);
        }
    }
}
