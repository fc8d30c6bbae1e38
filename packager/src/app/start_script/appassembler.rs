//! Reads the scripts of Maven's appassembler plug-in.

use rpack_contract::app::script_habits::{ScriptHabits, Splitting};

use super::command::JavaCommand;
use super::outline::{Blank, Outline};
use super::script::{Language, Script};
use super::syntax::Variables;

/// The folder of the jars, from the app's own.
const REPOSITORY: &str = "repository";
const CLASS_PATH: &str = "class path";
/// A folder whose jars come first on the class path.
const ENDORSED: &str = "endorsed";
const COMMAND: &str = "command";
/// The rest of the line that runs the environment setup file.
const SETUP: &str = "setup";

const SHELL_SETUP: &str = r#"[ -f "$BASEDIR"/"#;
const SHELL_BLANKS: [Blank; 5] = [
    Blank { name: SETUP, after: SHELL_SETUP, before: "" },
    Blank { name: REPOSITORY, after: r#"REPO="$BASEDIR"/"#, before: "" },
    Blank { name: CLASS_PATH, after: "CLASSPATH=", before: "" },
    Blank { name: ENDORSED, after: "ENDORSED_DIR=", before: "" },
    Blank { name: COMMAND, after: r#"exec "$JAVACMD" $JAVA_OPTS "#, before: r#""$@""# },
];

const BATCH_SETUP: &str = r#"if exist "%BASEDIR%\"#;
const BATCH_BLANKS: [Blank; 5] = [
    Blank { name: SETUP, after: BATCH_SETUP, before: "" },
    Blank { name: REPOSITORY, after: r#"if "%REPO%"=="" set REPO=%BASEDIR%\"#, before: "" },
    Blank { name: CLASS_PATH, after: "set CLASSPATH=", before: "" },
    Blank { name: ENDORSED, after: "set ENDORSED_DIR=", before: "" },
    Blank { name: COMMAND, after: "%JAVACMD% %JAVA_OPTS% ", before: "%CMD_LINE_ARGS%" },
];

const PID_OPTION: &str = r#" -Dapp.pid="$$" "#;

pub fn outline(script: &Script) -> Outline {
    let mut outline = match script.language {
        Language::Shell => Outline::new(script, &SHELL_BLANKS),
        Language::Batch => Outline::new(script, &BATCH_BLANKS),
    };
    outline.drop_line(SHELL_SETUP);
    outline.drop_line(BATCH_SETUP);
    outline
}

pub fn read(script: &Script, outline: &Outline) -> Option<JavaCommand> {
    let mut habits = ScriptHabits {
        leading_variables: vec!["JAVA_OPTS".into()],
        splitting: if script.language == Language::Batch { Splitting::Windows } else { Splitting::Blanks },
        class_path_variable: Some("CLASSPATH_PREFIX".into()),
        ..ScriptHabits::default()
    };
    if let Some(setup) = outline.value(SETUP) {
        let file = setup_file(script, setup)?;
        if script.has_file(&file) {
            return None;
        }
        habits.unread_files.push(file);
    }

    let command = outline.value(COMMAND)?;
    // Otherwise the user's first argument would be joined to the last word.
    if !command.ends_with(' ') {
        return None;
    }
    if command.contains(PID_OPTION) {
        habits.pid_property = Some("app.pid".into());
    }
    let words = variables(script, outline)?.words(&command.replace(PID_OPTION, " "))?;
    let command = JavaCommand::from_words(script, words, habits)?;
    // The launcher puts CLASSPATH_PREFIX on the class path, and a jar that is started has none.
    if command.class_path.is_empty() { None } else { Some(command) }
}

fn variables(script: &Script, outline: &Outline) -> Option<Variables> {
    let mut variables = Variables::new(script.language);
    let base = script.folder("..")?;
    let separator = script.language.separator();
    variables.set("BASEDIR", &base);
    let repository = variables.value_of(outline.value(REPOSITORY)?)?;
    variables.set("REPO", format!("{base}{separator}{repository}"));
    variables.assign("CLASSPATH", outline.value(CLASS_PATH)?)?;

    let endorsed = variables.value_of(outline.value(ENDORSED)?)?;
    if !endorsed.is_empty() {
        let others = variables.get("CLASSPATH")?;
        let class_path = match script.language {
            Language::Shell => format!("{base}/{endorsed}/*:{others}"),
            Language::Batch => format!(r"{base}\{endorsed}\*;{others}"),
        };
        variables.set("CLASSPATH", class_path);
    }
    Some(variables)
}

/// The line tests for the file and then runs it, so it names it twice.
fn setup_file(script: &Script, rest_of_line: &str) -> Option<String> {
    let (tested, run) = match script.language {
        Language::Shell => rest_of_line.split_once(r#" ] && . "$BASEDIR"/"#)?,
        Language::Batch => rest_of_line.strip_suffix('"')?.split_once(r#"" call "%BASEDIR%\"#)?,
    };
    let is_plain = |letter: char| letter.is_alphanumeric() || r"/\._-".contains(letter);
    if tested != run || !tested.chars().all(is_plain) {
        return None;
    }
    script.path_from_root(&format!("{}/{tested}", script.folder("..")?))
}
