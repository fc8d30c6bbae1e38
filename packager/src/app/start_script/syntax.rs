//! Works out the words and variables in the filled-in parts of a script, as its shell or `cmd.exe` would.
//!
//! Each function returns `None` for a variable that the script has not set, and for anything but plain words.

use std::collections::HashMap;

use bstr::BString;
use rpack_contract::options::script_words;

use super::script::Language;

/// The variables that a script has set so far.
pub struct Variables {
    language: Language,
    values: HashMap<String, String>,
}

impl Variables {
    pub fn new(language: Language) -> Self {
        Self { language, values: HashMap::new() }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.values.insert(name.to_owned(), value.into());
    }

    /// Carries out an assignment. `text` is what stands after its `=`.
    pub fn assign(&mut self, name: &str, text: &str) -> Option<()> {
        let value = self.value_of(text)?;
        self.set(name, value);
        Some(())
    }

    /// The value of what stands after the `=` of an assignment.
    pub fn value_of(&self, text: &str) -> Option<String> {
        if self.language == Language::Batch {
            return self.expand_batch(text);
        }
        // After a blank comes a command, which runs with the variable set.
        let mut words = self.words(text)?;
        if words.len() > 1 || text.starts_with([' ', '\t']) {
            return None;
        }
        Some(words.pop().unwrap_or_default())
    }

    /// The arguments that a program gets for this part of a command.
    pub fn words(&self, text: &str) -> Option<Vec<String>> {
        match self.language {
            Language::Shell => texts(script_words::as_shell(text.as_bytes(), &|name| self.bytes(name)).ok()?),
            Language::Batch => windows_words(&self.expand_batch(text)?),
        }
    }

    /// The words that a shell's `eval` makes of a variable's value.
    pub fn evaluate(&self, value: &str) -> Option<Vec<String>> {
        texts(script_words::as_eval(value.as_bytes(), &|name| self.bytes(name)).ok()?)
    }

    fn bytes(&self, name: &[u8]) -> Option<Vec<u8>> {
        Some(self.get(str::from_utf8(name).ok()?)?.into())
    }

    /// Replaces `%NAME%` and `%%`.
    fn expand_batch(&self, text: &str) -> Option<String> {
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('%') {
            let (name, after_name) = after.split_once('%')?;
            expanded += before;
            expanded += if name.is_empty() { "%" } else { self.get(&name.to_ascii_uppercase())? };
            rest = after_name;
        }
        expanded += rest;
        if is_plain_for_cmd(&expanded) { Some(expanded) } else { None }
    }
}

pub fn texts(words: Vec<BString>) -> Option<Vec<String>> {
    words.into_iter().map(|word| String::from_utf8(word.into()).ok()).collect()
}

pub fn is_variable_name(text: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    text.starts_with(|letter: char| !letter.is_ascii_digit()) && text.chars().all(is_allowed)
}

/// What `cmd.exe` makes of other letters than ASCII depends on the console's code page, and of `!` on its settings.
fn is_plain_for_cmd(text: &str) -> bool {
    let mut outside_quotes = text.split('"').step_by(2);
    text.is_ascii() && !text.contains('!') && !outside_quotes.any(|part| part.contains(['&', '|', '<', '>', '^']))
}

/// `cmd.exe` and `java.exe` disagree about a quote that is escaped or doubled, so neither is understood.
fn windows_words(line: &str) -> Option<Vec<String>> {
    if line.contains("\\\"") {
        return None;
    }
    let mut words = Vec::new();
    let mut current: Option<String> = None;
    let mut is_quoted = false;
    let mut letters = line.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '"' if is_quoted && letters.peek() == Some(&'"') => return None,
            '"' => {
                is_quoted = !is_quoted;
                current.get_or_insert_default();
            }
            ' ' | '\t' if !is_quoted => words.extend(current.take()),
            _ => current.get_or_insert_default().push(letter),
        }
    }
    words.extend(current);
    if is_quoted { None } else { Some(words) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn variables(language: Language) -> Variables {
        let mut variables = Variables::new(language);
        variables.set("DIR", "d");
        variables
    }

    #[test]
    fn an_assignment_has_one_word() {
        let shell = variables(Language::Shell);
        assert_eq!(shell.value_of(r#"'"-Da='"$DIR"'/b c"'"#).unwrap(), "\"-Da=d/b c\"");
        assert_eq!(shell.value_of("").unwrap(), "");
        for text in ["a b", " a", "$HOME", "a; cd b", "$(pwd)"] {
            assert_eq!(shell.value_of(text), None, "{text}");
        }
    }

    #[test]
    fn a_batch_file_has_its_own_rules() {
        let batch = variables(Language::Batch);
        assert_eq!(batch.words(r#""-Da=%dir%\b & c" -Dp=5%% 'x' """#).unwrap(), [r"-Da=d\b & c", "-Dp=5%", "'x'", ""]);
        for text in ["%OTHER%", "5%", "a & b", "!DIR!", r#""a\"b""#, "\"a", "é"] {
            assert_eq!(batch.words(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn quoted_batch_words_come_back(words in prop::collection::vec("[a %&<']{1,8}", 0..5)) {
            let text: String = words.iter().map(|word| format!("\"{}\" ", word.replace('%', "%%"))).collect();
            prop_assert_eq!(variables(Language::Batch).words(&text), Some(words));
        }
    }
}
