//! Reads the scripts of Gradle's application plug-in, and those of Spring Boot's, which are made from them.

use rpack_contract::app::script_habits::{ScriptHabits, Splitting};
use rpack_contract::options::script_words;

use super::command::JavaCommand;
use super::outline::{Blank, Outline};
use super::script::{Language, ROOT, Script};
use super::syntax::{self, Variables, is_variable_name};

/// The way from the script's folder to the app's.
const WAY_HOME: &str = "way home";
/// The name of the app's own variable for options, and then the rest of the command.
const VARIABLE_AND_COMMAND: &str = "variable and command";
/// Since Gradle 7.2 the shell script has those two apart.
const VARIABLE: &str = "variable";
const COMMAND: &str = "command";
const EXIT_VARIABLE: &str = "exit variable";
const DEFAULT_OPTIONS: &str = "DEFAULT_JVM_OPTS";
/// The variables that a script may set, each from the blank of the same name.
const ASSIGNED: [&str; 5] = ["APP_NAME", DEFAULT_OPTIONS, "CLASSPATH", "MODULE_PATH", "JARPATH"];

const SHELL_BLANKS: [Blank; 11] = [
    Blank { name: WAY_HOME, after: r#"cd "`dirname \"$PRG\"`/"#, before: "\"" },
    Blank { name: WAY_HOME, after: r#"APP_HOME=$( cd "${APP_HOME:-./}"#, before: "\"" },
    Blank { name: WAY_HOME, after: r#"APP_HOME=$( cd -P "${APP_HOME:-./}"#, before: "\"" },
    Blank { name: "APP_NAME", after: "APP_NAME=", before: "" },
    Blank { name: DEFAULT_OPTIONS, after: "DEFAULT_JVM_OPTS=", before: "" },
    Blank { name: "CLASSPATH", after: "CLASSPATH=", before: "" },
    Blank { name: "MODULE_PATH", after: "MODULE_PATH=", before: "" },
    Blank { name: "JARPATH", after: "JARPATH=", before: "" },
    Blank {
        name: VARIABLE_AND_COMMAND,
        after: "eval set -- $DEFAULT_JVM_OPTS $JAVA_OPTS $",
        before: r#" "$APP_ARGS""#,
    },
    Blank { name: VARIABLE, after: r#"printf '%s\n' "$DEFAULT_JVM_OPTS $JAVA_OPTS $"#, before: "\"" },
    Blank { name: COMMAND, after: "set -- \\\n", before: r#" "$@""# },
];

const BATCH_COMMAND: &str = r#""%JAVA_EXE%" %DEFAULT_JVM_OPTS% %JAVA_OPTS% %"#;
const BATCH_BLANKS: [Blank; 10] = [
    Blank { name: WAY_HOME, after: "set APP_HOME=%DIRNAME%", before: "" },
    Blank { name: DEFAULT_OPTIONS, after: "set DEFAULT_JVM_OPTS=", before: "" },
    Blank { name: "CLASSPATH", after: "set CLASSPATH=", before: "" },
    Blank { name: "MODULE_PATH", after: "set MODULE_PATH=", before: "" },
    Blank { name: "JARPATH", after: "set JARPATH=", before: "" },
    Blank { name: VARIABLE_AND_COMMAND, after: BATCH_COMMAND, before: " %*" },
    Blank { name: VARIABLE_AND_COMMAND, after: BATCH_COMMAND, before: " %CMD_LINE_ARGS%" },
    Blank {
        name: VARIABLE_AND_COMMAND,
        after: r#"endlocal & "%JAVA_EXE%" %DEFAULT_JVM_OPTS% %JAVA_OPTS% %"#,
        before: " %*",
    },
    Blank { name: EXIT_VARIABLE, after: r#"if  not "" == "%"#, before: "%" },
    Blank { name: EXIT_VARIABLE, after: r#"if not ""=="%"#, before: "%" },
];

/// Debian's Gradle writes scripts that add this option if Java accepts it.
const DEBIAN_OPTION: &str = "--add-opens java.base/java.lang=ALL-UNNAMED";

/// The call of `java` has the default options, `JAVA_OPTS`, the app's own variable, and then the other words.
struct Call<'a> {
    splitting: Splitting,
    default_options: Vec<String>,
    variable: &'a str,
    words: Vec<String>,
}

pub fn outline(script: &Script) -> Outline {
    match script.language {
        Language::Shell => Outline::new(script, &SHELL_BLANKS),
        Language::Batch => Outline::new(script, &BATCH_BLANKS),
    }
}

pub fn read(script: &Script, outline: &Outline) -> Option<JavaCommand> {
    let variables = variables(script, outline)?;
    let mut call = call(script, outline, &variables)?;
    if !is_variable_name(call.variable) || !outline.value(EXIT_VARIABLE).is_none_or(is_variable_name) {
        return None;
    }
    let mut habits = ScriptHabits {
        option_variables: vec!["JAVA_OPTS".into(), call.variable.into()],
        splitting: call.splitting,
        ..ScriptHabits::default()
    };
    if outline.has(DEBIAN_OPTION) {
        habits.options_since_java_9.push(DEBIAN_OPTION.into());
    }
    // The property with the script's name comes after the variables.
    if call.words.first()?.starts_with("-D") {
        habits.final_options.push(call.words.remove(0));
    }
    // Any other option in that place would lose to the variables, and in the script it wins.
    let begins_with_path = ["-classpath", "--module-path", "-jar"].contains(&call.words.first()?.as_str());
    if !begins_with_path || habits.final_options.concat().contains(ROOT) {
        return None;
    }
    JavaCommand::from_words(script, [call.default_options, call.words].concat(), habits)
}

fn variables(script: &Script, outline: &Outline) -> Option<Variables> {
    let way_home = outline.value(WAY_HOME)?;
    if !way_home.chars().all(|letter| "./\\".contains(letter)) {
        return None;
    }
    let base_name = match script.language {
        Language::Shell => script.file_name(),
        Language::Batch => script.file_name().rsplit_once('.')?.0,
    };
    let mut known = Variables::new(script.language);
    known.set("APP_HOME", script.folder(way_home)?);
    known.set("APP_BASE_NAME", base_name);
    // The order of the assignments differs between releases, so none may depend on another.
    let mut assigned = Vec::new();
    for name in ASSIGNED {
        if let Some(text) = outline.value(name) {
            assigned.push((name, known.value_of(text)?));
        }
    }
    for (name, value) in assigned {
        known.set(name, value);
    }
    Some(known)
}

fn call<'a>(script: &Script, outline: &'a Outline, variables: &Variables) -> Option<Call<'a>> {
    let default_options = variables.get(DEFAULT_OPTIONS)?;
    if script.language == Language::Batch {
        let (variable, command) = outline.value(VARIABLE_AND_COMMAND)?.split_once("% ")?;
        return Some(Call {
            splitting: Splitting::Windows,
            default_options: variables.words("%DEFAULT_JVM_OPTS%")?,
            variable,
            words: variables.words(command)?,
        });
    }
    if let Some(text) = outline.value(VARIABLE_AND_COMMAND) {
        let (variable, command) = text.split_once(' ')?;
        return Some(Call {
            splitting: Splitting::Eval,
            default_options: variables.evaluate(default_options)?,
            variable,
            words: variables.words(&variables.words(command)?.join(" "))?,
        });
    }
    Some(Call {
        splitting: Splitting::Xargs,
        default_options: syntax::texts(script_words::as_xargs(default_options.as_bytes()).ok()?)?,
        variable: outline.value(VARIABLE)?,
        words: variables.words(outline.value(COMMAND)?)?,
    })
}
