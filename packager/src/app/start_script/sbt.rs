//! Reads the scripts of sbt's native packager: those for bash, ash and `cmd.exe`, and those that call one of them.

use fs_err as fs;
use rpack_contract::app::script_habits::{ArgumentsFile, ScriptHabits, Splitting};
use rpack_contract::app::settings::APPHOME;
use rpack_contract::options::script_words;

use super::command::{self, JavaCommand};
use super::outline::{Blank, Outline};
use super::script::{Language, ROOT, Script};
use super::syntax::{self, Variables, is_variable_name};

const MAIN: &str = "main";
/// The lines that the build adds to the template. They set variables, and add options and arguments.
const DEFINES: &str = "defines";
/// The script that a forwarder calls, and the class that it passes as `-main`.
const FORWARD: &str = "forward";
const APP_NAME: &str = "app name";

const SHELL_BLANKS: [Blank; 4] = [
    Blank { name: MAIN, after: "declare -a app_mainclass=", before: "" },
    Blank { name: MAIN, after: "app_mainclass=", before: "" },
    Blank { name: FORWARD, after: "$SCRIPTPATH/", before: r#" "$@""# },
    Blank { name: FORWARD, after: "exec $SCRIPTPATH/", before: r#" "$@""# },
];
const BATCH_BLANKS: [Blank; 2] = [
    Blank { name: APP_NAME, after: "echo and download a valid Java JDK and install before running ", before: "" },
    Blank { name: FORWARD, after: r"%0\..\", before: " %*" },
];

/// The Play framework adds this to name the app's folder.
const PLAY_APP_FOLDER: &str = r#"$(realpath "$(cd "${app_home}/.."; pwd -P)"  $(is_cygwin && echo "fix"))"#;
/// The arguments that some release of a template acts on, and the launcher knows.
const OWN_ARGUMENTS: [&str; 12] = [
    "--",
    "-h",
    "-help",
    "-v",
    "-verbose",
    "-d",
    "-debug",
    "-no-version-check",
    "-mem",
    "-jvm-debug",
    "-main",
    "-java-home",
];
const OPTION_PREFIXES: [&str; 6] = ["-J", "-D", "-agentlib", "-agentpath", "-javaagent", "-XX"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Template {
    Bash,
    Ash,
    Batch,
}

/// What a script's own lines have set and added.
#[derive(Default)]
struct Defines {
    class_path: String,
    main: Vec<String>,
    arguments_file: Option<String>,
    options: Vec<String>,
    args: Vec<String>,
}

pub fn outline(script: &Script) -> Outline {
    if script.language == Language::Batch {
        let mut outline = Outline::new(script, &BATCH_BLANKS);
        outline.take_lines(DEFINES, "set _APP_ARGS=", "if defined BUNDLED_JVM (");
        if let Some(name) = variable_prefix(script) {
            for ending in ["_HOME", "_OPTS!", "_config.txt"] {
                for opening in ["%", "\"", "!", "\\"] {
                    outline.replace(&format!("{opening}{name}{ending}"), &format!("{opening}*{ending}"));
                }
            }
        }
        return outline;
    }
    let mut outline = Outline::new(script, &SHELL_BLANKS);
    // The text of the help lists the app's main classes.
    outline.take_lines("main classes", "shows precedence:", "EOM");
    if template_of(script) == Template::Bash {
        outline.take_lines(DEFINES, "declare -a app_mainclass=", "declare java_cmd=");
    } else {
        outline.take_lines(DEFINES, "app_mainclass=", "process_args \"$@\"");
    }
    outline
}

pub fn read(script: &Script, outline: &Outline) -> Option<JavaCommand> {
    let Some(forward) = outline.value(FORWARD) else { return read_main_script(script, outline, None) };
    let (name, class) = forward.split_once(" -main ")?;
    let variables = Variables::new(script.language);
    let [name] = <[String; 1]>::try_from(variables.words(name)?).ok()?;
    let [class] = <[String; 1]>::try_from(variables.words(class)?).ok()?;
    let called = Script::load(&script.root, &script.path_from_root(&script.folder(&name)?)?)?;
    let called_outline = self::outline(&called);
    if !called_outline.is_of_known_template() {
        return None;
    }
    read_main_script(&called, &called_outline, Some(class))
}

fn read_main_script(script: &Script, outline: &Outline, main_class: Option<String>) -> Option<JavaCommand> {
    let mut defines = match script.language {
        Language::Shell => shell_defines(script, outline)?,
        Language::Batch => batch_defines(script, outline)?,
    };
    if let Some(class) = main_class {
        defines.main = vec![class];
    }
    // A script for several main classes has none of its own, and asks for `-main`.
    if defines.main.concat().is_empty() {
        return None;
    }
    let mut habits = habits(script, outline)?;
    let mut words = defines.options;
    if let Some(path) = &defines.arguments_file {
        let file = arguments_file(script, script.path_from_root(path)?, &habits.option_prefixes)?;
        words.extend(file.packed_options.iter().cloned());
        habits.arguments_file = Some(file);
    }
    words.extend(["-cp".to_owned(), defines.class_path]);
    words.extend(defines.main);
    words.extend(defines.args);
    JavaCommand::from_words(script, words, habits)
}

fn template_of(script: &Script) -> Template {
    if script.language == Language::Batch {
        Template::Batch
    } else if script.text.contains("declare -a app_mainclass=") {
        Template::Bash
    } else {
        Template::Ash
    }
}

/// The app's name as a batch file has it in `NAME_HOME` and `NAME_OPTS`.
fn variable_prefix(script: &Script) -> Option<&str> {
    let (before, _) = script.text.split_once(r#"_HOME%"=="" ("#)?;
    let (_, name) = before.rsplit_once('%')?;
    if is_variable_name(name) { Some(name) } else { None }
}

/// The arguments that a script takes are those that its release of the template tests for.
fn habits(script: &Script, outline: &Outline) -> Option<ScriptHabits> {
    let mut habits = ScriptHabits { leading_variables: vec!["JAVA_OPTS".into()], ..ScriptHabits::default() };
    let tested = tested_arguments(script, outline);
    for argument in OWN_ARGUMENTS {
        if tested.contains(&argument) {
            habits.own_arguments.push(argument.into());
        }
    }
    for prefix in OPTION_PREFIXES {
        if tested.contains(&prefix) {
            habits.option_prefixes.push(prefix.into());
        }
    }
    if outline.has("address=*:") {
        habits.debugger_host = Some("*".into());
    }
    if script.language == Language::Batch {
        let name = variable_prefix(script)?;
        let options_file = script.path_from_root(&script.folder(&format!("../{name}_config.txt"))?)?;
        if script.has_file(&options_file) || Variables::new(Language::Batch).words(outline.value(APP_NAME)?).is_none() {
            return None;
        }
        habits.splitting = Splitting::Windows;
        habits.option_variables.push(format!("{name}_OPTS"));
        habits.unread_files.push(options_file);
    }
    Some(habits)
}

/// These are the patterns of a shell's `case`, or what a batch file compares an argument with.
fn tested_arguments<'a>(script: &Script, outline: &'a Outline) -> Vec<&'a str> {
    let mut tested = Vec::new();
    for line in outline.lines() {
        if script.language == Language::Batch {
            let compared = line.split_once(r#"!"==""#).and_then(|(_, rest)| rest.split('"').next());
            tested.extend(compared);
        } else if let Some((patterns, _)) = line.split_once(") ") {
            tested.extend(patterns.split('|').map(|pattern| pattern.trim_end_matches('*')));
        }
    }
    tested
}

fn shell_defines(script: &Script, outline: &Outline) -> Option<Defines> {
    let template = template_of(script);
    let mut variables = Variables::new(Language::Shell);
    variables.set("app_home", script.folder("")?);
    variables.set("lib_dir", script.folder("../lib")?);
    let main = outline.value(MAIN)?;
    let main = if template == Template::Bash {
        variables.words(main.strip_prefix('(')?.strip_suffix(')')?)?
    } else {
        vec![variables.value_of(main)?]
    };

    let mut defines = Defines { main, ..Defines::default() };
    let app_folder = script.folder("..")?;
    for line in outline.value(DEFINES)?.lines() {
        let line = line.replace(PLAY_APP_FOLDER, &app_folder);
        let line = line.strip_prefix("declare -r ").unwrap_or(&line);
        if let Some(text) = line.strip_prefix("app_classpath=") {
            // A second assignment to a variable that is read-only fails.
            if !defines.class_path.is_empty() {
                return None;
            }
            defines.class_path = variables.value_of(text)?;
        } else if let Some(text) = line.strip_prefix("script_conf_file=") {
            if defines.arguments_file.is_some() {
                return None;
            }
            defines.arguments_file = Some(variables.value_of(text)?);
        } else {
            let [function, word] = <[String; 2]>::try_from(variables.words(line)?).ok()?;
            // The script for ash splits the word again.
            if template == Template::Ash && word.contains(char::is_whitespace) {
                return None;
            }
            match function.as_str() {
                "addJava" => defines.options.push(word),
                "addApp" => defines.args.push(word),
                _ => return None,
            }
        }
    }
    Some(defines)
}

fn batch_defines(script: &Script, outline: &Outline) -> Option<Defines> {
    let mut variables = Variables::new(Language::Batch);
    variables.set("APP_HOME", script.folder("..")?);
    variables.set("APP_LIB_DIR", script.folder("../lib")? + "\\");
    let mut defines = Defines::default();
    for line in outline.value(DEFINES)?.lines() {
        if let Some(text) = line.strip_prefix("call :add_java ") {
            defines.options.extend(called_words(&variables, text)?);
        } else if let Some(text) = line.strip_prefix("call :add_app ") {
            defines.args.extend(called_words(&variables, text)?);
        } else {
            match line.strip_prefix("set \"")?.strip_suffix('"')?.split_once('=')? {
                ("APP_CLASSPATH", text) => defines.class_path = variables.value_of(text)?,
                ("APP_MAIN_CLASS", text) => defines.main = variables.words(text)?,
                ("SCRIPT_CONF_FILE", text) => defines.arguments_file = Some(variables.value_of(text)?),
                _ => return None,
            }
        }
    }
    Some(defines)
}

/// `call` expands its line a second time, and doubles each `^`.
fn called_words(variables: &Variables, text: &str) -> Option<Vec<String>> {
    let words = variables.words(text)?;
    if words.concat().contains(['%', '^']) { None } else { Some(words) }
}

/// The launcher reads the file again at each launch. Its options are packed too, since they may need modules.
/// A file with anything but JVM options in it is not understood.
fn arguments_file(script: &Script, path: String, prefixes: &[String]) -> Option<ArgumentsFile> {
    let holds_jvm_options = template_of(script) == Template::Ash;
    let text = if script.has_file(&path) { fs::read(script.root.join(&path)).ok()? } else { Vec::new() };
    let mut words = Vec::new();
    for line in script_words::lines_of_arguments_file(&text, holds_jvm_options) {
        words.extend(match script.language {
            Language::Shell => syntax::texts(script_words::at_blanks(line))?,
            Language::Batch => called_words(&Variables::new(Language::Batch), str::from_utf8(line).ok()?)?,
        });
    }
    if !holds_jvm_options {
        for word in &mut words {
            *word = String::from_utf8(script_words::jvm_option(word.as_bytes(), prefixes)?.into()).ok()?;
        }
    }
    // In the file this is plain text, and among the packed options it would be replaced.
    if words.iter().any(|word| word.contains(APPHOME) || word.contains(ROOT)) {
        return None;
    }
    Some(ArgumentsFile { path, packed_options: command::jvm_options(words)?, holds_jvm_options })
}
