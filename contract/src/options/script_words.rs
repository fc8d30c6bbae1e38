//! Splits text into words in the ways that start scripts do, without running a shell.

use bstr::{BString, ByteSlice};

const UNMATCHED_QUOTE: &str = "unmatched quote";
const NEEDS_A_SHELL: &str = "only a shell can work this out. Write the value itself.";

/// Gives the value of a variable, or `None` if it cannot be known.
pub type Lookup<'a> = &'a dyn Fn(&[u8]) -> Option<Vec<u8>>;

/// Splits as a shell splits a variable that is not quoted.
pub fn at_blanks(text: &[u8]) -> Vec<BString> {
    text.split(|&byte| is_blank(byte)).filter(|word| !word.is_empty()).map(BString::from).collect()
}

/// Splits as `xargs` does. Empty words are lost, since the script passes each word through `echo`.
pub fn as_xargs(text: &[u8]) -> Result<Vec<BString>, &'static str> {
    let mut words = Words::new(text);
    while let Some(byte) = words.next_byte() {
        match byte {
            b'"' | b'\'' => words.read_plain_quote(byte)?,
            b'\\' => words.read_escaped(),
            _ => words.push_or_end(byte),
        }
    }
    let mut words = words.finish();
    words.retain(|word| !word.is_empty());
    Ok(words)
}

/// Splits as a POSIX shell does, with `$NAME` and `${NAME}` replaced. Wildcards stay as they are.
/// Whatever would run a command, or redirect one, is an error.
pub fn as_shell(text: &[u8], lookup: Lookup<'_>) -> Result<Vec<BString>, &'static str> {
    let mut words = Words::new(text);
    while let Some(byte) = words.next_byte() {
        match byte {
            b'\'' => words.read_plain_quote(byte)?,
            b'"' => words.read_double_quote(lookup)?,
            b'\\' => words.read_escaped(),
            b'$' => {
                for byte in words.read_variable(lookup)? {
                    words.push_or_end(byte);
                }
            }
            b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')' | b'`' | b'\n' => return Err(NEEDS_A_SHELL),
            b'#' | b'~' if words.current.is_none() => return Err(NEEDS_A_SHELL),
            _ => words.push_or_end(byte),
        }
    }
    Ok(words.finish())
}

/// Splits as `eval set -- $VARIABLE` does. The shell splits the value once before `eval` sees the quotes,
/// so that a run of blanks becomes one space even between them.
pub fn as_eval(value: &[u8], lookup: Lookup<'_>) -> Result<Vec<BString>, &'static str> {
    as_shell(&bstr::join(" ", at_blanks(value)), lookup)
}

/// Returns the lines of an sbt app's `application.ini`, without those that begin with `#`.
/// The script for `ash` hands the words to the JVM, and takes the `-J` off a line that begins with `-J-X`.
pub fn lines_of_arguments_file(text: &[u8], holds_jvm_options: bool) -> Vec<&[u8]> {
    let mut lines = Vec::new();
    for line in text.lines() {
        if holds_jvm_options && line.starts_with(b"-J-X") {
            lines.push(&line[b"-J".len()..]);
        } else if !line.starts_with(b"#") {
            lines.push(line);
        }
    }
    lines
}

/// Returns the JVM option that `argument` stands for, if it begins with one of a script's `prefixes`.
pub fn jvm_option<'a>(argument: &'a [u8], prefixes: &[String]) -> Option<&'a [u8]> {
    if !prefixes.iter().any(|prefix| argument.starts_with(prefix.as_bytes())) {
        return None;
    }
    Some(argument.strip_prefix(b"-J").unwrap_or(argument))
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n')
}

/// The words that have been read, and the text that is left.
struct Words<'a> {
    rest: &'a [u8],
    finished: Vec<BString>,
    current: Option<BString>,
}

impl<'a> Words<'a> {
    fn new(text: &'a [u8]) -> Self {
        Self { rest: text, finished: Vec::new(), current: None }
    }

    fn next_byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn push(&mut self, text: &[u8]) {
        self.current.get_or_insert_default().extend_from_slice(text);
    }

    fn push_or_end(&mut self, byte: u8) {
        if is_blank(byte) {
            self.finished.extend(self.current.take());
        } else {
            self.push(&[byte]);
        }
    }

    fn finish(mut self) -> Vec<BString> {
        self.finished.extend(self.current);
        self.finished
    }

    /// A backslash before the end of a line joins the two lines.
    fn read_escaped(&mut self) {
        match self.next_byte() {
            None | Some(b'\n') => {}
            Some(byte) => self.push(&[byte]),
        }
    }

    fn read_plain_quote(&mut self, quote: u8) -> Result<(), &'static str> {
        let length = self.rest.iter().position(|&byte| byte == quote).ok_or(UNMATCHED_QUOTE)?;
        self.push(&self.rest[..length]);
        self.rest = &self.rest[length + 1..];
        Ok(())
    }

    fn read_double_quote(&mut self, lookup: Lookup<'_>) -> Result<(), &'static str> {
        self.push(b"");
        loop {
            match self.next_byte().ok_or(UNMATCHED_QUOTE)? {
                b'"' => return Ok(()),
                b'`' => return Err(NEEDS_A_SHELL),
                b'\\' if matches!(self.rest.first(), Some(b'"' | b'\\' | b'$' | b'`' | b'\n')) => self.read_escaped(),
                b'$' => {
                    let value = self.read_variable(lookup)?;
                    self.push(&value);
                }
                byte => self.push(&[byte]),
            }
        }
    }

    /// Reads what follows a `$`, and returns its value.
    fn read_variable(&mut self, lookup: Lookup<'_>) -> Result<Vec<u8>, &'static str> {
        let has_braces = self.rest.starts_with(b"{");
        if has_braces {
            self.next_byte();
        }
        let length = self.rest.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        let (name, rest) = self.rest.split_at(length);
        self.rest = rest;
        if name.first().is_none_or(u8::is_ascii_digit) || (has_braces && self.next_byte() != Some(b'}')) {
            return Err(NEEDS_A_SHELL);
        }
        lookup(name).ok_or(NEEDS_A_SHELL)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn lookup(name: &[u8]) -> Option<Vec<u8>> {
        if name == b"TWO" { Some(b"a b".to_vec()) } else { None }
    }

    #[test]
    fn each_way_of_splitting_has_its_own_view_of_quotes() {
        let text = br#" -Da="b  c" -Dd=e\ f '$TWO' "$TWO" "#;
        assert_eq!(at_blanks(text), ["-Da=\"b", "c\"", "-Dd=e\\", "f", "'$TWO'", "\"$TWO\""]);
        assert_eq!(as_xargs(text).unwrap(), ["-Da=b  c", "-Dd=e f", "$TWO", "$TWO"]);
        assert_eq!(as_eval(text, &lookup).unwrap(), ["-Da=b c", "-Dd=e f", "$TWO", "a b"]);
    }

    #[test]
    fn a_shell_splits_only_variables_that_are_not_quoted() {
        let words = as_shell(b"x${TWO}y \"\\$TWO \\a\" \\\n ''", &lookup).unwrap();
        assert_eq!(words, ["xa", "by", "$TWO \\a", ""]);
    }

    #[test]
    fn what_needs_a_shell_is_refused() {
        for text in ["$(id)", "\"`id`\"", "a;b", "a >b", "${TWO:-x}", "$1", "$$", "$OTHER", "~/a", "a #b", "'a", "\"a"]
        {
            assert!(as_shell(text.as_bytes(), &lookup).is_err(), "{text}");
        }
    }

    #[test]
    fn an_arguments_file_has_comments() {
        let text = b"# -Da\r\n-J-Xmx1g -Db\r\n";
        assert_eq!(lines_of_arguments_file(text, false), [b"-J-Xmx1g -Db"]);
        assert_eq!(lines_of_arguments_file(text, true), [b"-Xmx1g -Db"]);
    }

    proptest! {
        #![proptest_config(crate::property_tests::seeded())]

        #[test]
        fn quoted_words_come_back(words in prop::collection::vec("[a $;#'\"\\\\]{1,8}", 0..5)) {
            let text: String = words.iter().map(|word| format!("'{}' ", word.replace('\'', r"'\''"))).collect();
            prop_assert_eq!(&as_shell(text.as_bytes(), &lookup).unwrap(), &words);
            prop_assert_eq!(&as_xargs(text.as_bytes()).unwrap(), &words);
        }
    }
}
