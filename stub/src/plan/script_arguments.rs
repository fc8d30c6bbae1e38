//! Acts on the arguments that a script of sbt's native packager keeps for itself, and on its `application.ini`.

use std::io::{self, ErrorKind, Write};
use std::{fs, mem, process, vec};

use bstr::{BString, ByteSlice};
use rpack_contract::app::script_habits::{ArgumentsFile, ScriptHabits};
use rpack_contract::options::{Word, script_words};

use super::app::App;
use super::script_variables;
use crate::os::{self, Argument};
use crate::support::failure::Failure;

const DEBUGGER_OPTION: &str = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=";
const USAGE: &str = "
  -Dkey=value        set a system property
  -J<option>         pass an option to the JVM, as JAVA_OPTS does
  -main <class>      start another class
  -jvm-debug <port>  listen for a debugger
  --                 pass all that follows to the app
";

#[derive(Default)]
pub struct ScriptArguments {
    /// The JVM options that the script's file holds today.
    pub file_options: Vec<Word>,
    /// The JVM options among the user's arguments.
    pub options: Vec<Word>,
    pub main_class: Option<String>,
    /// The user wants to see the JVM's options.
    pub is_verbose: bool,
    for_app: Vec<Argument>,
    /// A `--` has been seen.
    is_rest_for_app: bool,
}

impl ScriptArguments {
    /// Leaves only the app's arguments in `args`.
    pub fn take(app: &App, args: &mut Vec<Argument>) -> Result<Self, Failure> {
        let mut taken = Self::default();
        if let Some(file) = &app.settings.script_habits.arguments_file {
            let texts = read_file(app, file)?.into_iter();
            taken.file_options = if file.holds_jvm_options {
                texts.map(|text| Word::new(text, &file.path)).collect()
            } else {
                let args = texts.map(|text| Argument::literal(os::text_from_bytes(&text))).collect();
                taken.sort(app, args, &file.path)?
            };
        }
        taken.options = taken.sort(app, mem::take(args), "an argument")?;
        *args = mem::take(&mut taken.for_app);
        Ok(taken)
    }

    /// Returns the JVM options among `args`.
    fn sort(&mut self, app: &App, args: Vec<Argument>, origin: &str) -> Result<Vec<Word>, Failure> {
        let habits = &app.settings.script_habits;
        let mut options = Vec::new();
        let mut args = args.into_iter();
        while let Some(arg) = args.next() {
            let text = arg.text.as_encoded_bytes();
            if self.is_rest_for_app {
                self.for_app.push(arg);
            } else if let Some(name) = habits.own_arguments.iter().find(|name| name.as_bytes() == text) {
                options.extend(self.obey(app, name, &mut args)?.map(|option| Word::new(option, origin)));
            } else if let Some(option) = script_words::jvm_option(text, &habits.option_prefixes) {
                options.push(Word::new(option, origin));
            } else {
                self.for_app.push(arg);
            }
        }
        Ok(script_variables::without_paths(app, options))
    }

    /// Acts on one of the script's own arguments. Returns the JVM option that it stands for, if there is one.
    fn obey(&mut self, app: &App, name: &str, rest: &mut vec::IntoIter<Argument>) -> Result<Option<String>, Failure> {
        let mut value = || match rest.next() {
            Some(arg) => Ok(arg.text.as_encoded_bytes().to_str_lossy().into_owned()),
            None => Err(Failure::new(format!("`{name}` needs a value after it"))),
        };
        match name {
            "--" => self.is_rest_for_app = true,
            "-h" | "-help" => {
                print(format!("Usage: {} [options]\n{USAGE}", app.settings.name).as_bytes());
                process::exit(Failure::GENERAL);
            }
            "-v" | "-verbose" | "-d" | "-debug" => self.is_verbose = true,
            "-main" => self.main_class = Some(value()?),
            "-jvm-debug" => return Ok(Some(debugger_option(&app.settings.script_habits, &value()?))),
            "-mem" => os::print_error(format!("Warning: -mem {} has no effect. Use -J-Xmx.", value()?).as_bytes()),
            "-java-home" => return Err(Failure::new("`-java-home` is not allowed here: the app has its own Java")),
            // This is `-no-version-check`, and the app's own Java needs no check.
            _ => {}
        }
        Ok(None)
    }
}

/// Answers `-verbose`, for which the script prints its command on stdout.
pub fn show_options(options: &[Word]) {
    print(b"# JVM options:\n");
    for option in options {
        print(&[&option.text[..], b"\n"].concat());
    }
    print(b"\n");
}

fn print(text: &[u8]) {
    let _ = io::stdout().write_all(text);
}

fn debugger_option(habits: &ScriptHabits, port: &str) -> String {
    match &habits.debugger_host {
        Some(host) => format!("{DEBUGGER_OPTION}{host}:{port}"),
        None => format!("{DEBUGGER_OPTION}{port}"),
    }
}

fn read_file(app: &App, file: &ArgumentsFile) -> Result<Vec<BString>, Failure> {
    let path = app.path(&file.path);
    let text = match fs::read(&path) {
        Ok(text) => text,
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        Err(error) => return Err(Failure::cannot_read(&path, error)),
    };
    let lines = bstr::join(" ", script_words::lines_of_arguments_file(&text, file.holds_jvm_options));
    script_variables::split(&lines, app.settings.script_habits.splitting)
        .map_err(|cause| Failure::cannot_read(&path, cause))
}
