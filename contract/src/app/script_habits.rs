//! What a generated start script does at each launch, and the launcher that replaces it does too.

use crate::record::Record;

/// Its paths start at the distribution's root, with `/` between their parts. Its options name no path.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct ScriptHabits {
    /// The variables whose words the script passes to the JVM before its own options.
    pub leading_variables: Vec<String>,
    /// The variables whose words follow the script's own options, and so win over them.
    pub option_variables: Vec<String>,
    pub splitting: Splitting,
    /// These options follow all variables, so that none of those can override them.
    pub final_options: Vec<String>,
    /// The script passes these options only to Java 9 and later.
    pub options_since_java_9: Vec<String>,
    /// The system property that gets the id of the process.
    pub pid_property: Option<String>,
    /// The variable whose entries come first on the class path.
    pub class_path_variable: Option<String>,
    /// The arguments that the script acts on and keeps from the app, such as `-main`.
    pub own_arguments: Vec<String>,
    /// The host that `-jvm-debug PORT` listens on. With none, the JVM chooses.
    pub debugger_host: Option<String>,
    /// An argument that begins with one of these is a JVM option. `-J` is taken off, and the others stay.
    pub option_prefixes: Vec<String>,
    pub arguments_file: Option<ArgumentsFile>,
    /// Files that the script would obey, and that the launcher cannot. None of them was there when the app was packed.
    pub unread_files: Vec<String>,
}

/// How a script makes words of a variable.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Splitting {
    /// White space separates, and quotes are plain text.
    #[default]
    Blanks,
    /// Quotes group and a backslash escapes, as for `xargs`.
    Xargs,
    /// The shell's `eval` reads the value, so that it may also name other variables.
    Eval,
    /// The value becomes part of the command line of `java.exe`.
    Windows,
}

/// A file that the script reads at each launch, such as `conf/application.ini`.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct ArgumentsFile {
    pub path: String,
    /// The JVM options that it held when the app was packed. They are among the packed options too.
    pub packed_options: Vec<String>,
    /// Its words go straight to the JVM, after the user's. Otherwise they are arguments before the user's.
    pub holds_jvm_options: bool,
}

impl ScriptHabits {
    /// Returns the habits of the same distribution in `folder` of the app's home. An empty `folder` is the home.
    pub fn below(mut self, folder: &str) -> Self {
        if folder.is_empty() {
            return self;
        }
        let arguments_file = self.arguments_file.as_mut().map(|file| &mut file.path);
        for path in self.unread_files.iter_mut().chain(arguments_file) {
            *path = format!("{folder}/{path}");
        }
        self
    }

    pub fn reads_variable(&self, name: &str) -> bool {
        self.leading_variables.iter().chain(&self.option_variables).any(|variable| variable == name)
    }

    pub fn write(&self, record: &mut Record) {
        record
            .put_all("leading-variable", &self.leading_variables)
            .put_all("option-variable", &self.option_variables)
            .put_all("splitting", self.splitting.name())
            .put_all("final-option", &self.final_options)
            .put_all("option-since-java-9", &self.options_since_java_9)
            .put_all("pid-property", &self.pid_property)
            .put_all("class-path-variable", &self.class_path_variable)
            .put_all("own-argument", &self.own_arguments)
            .put_all("debugger-host", &self.debugger_host)
            .put_all("option-prefix", &self.option_prefixes)
            .put_all("unread-file", &self.unread_files);
        if let Some(file) = &self.arguments_file {
            record
                .put("arguments-file", &file.path)
                .put_all("arguments-file-option", &file.packed_options)
                .put("arguments-file-holds-jvm-options", file.holds_jvm_options);
        }
    }

    pub fn read(record: &Record) -> Self {
        Self {
            leading_variables: record.all("leading-variable"),
            option_variables: record.all("option-variable"),
            splitting: Splitting::named(record.optional::<String>("splitting").as_deref()),
            final_options: record.all("final-option"),
            options_since_java_9: record.all("option-since-java-9"),
            pid_property: record.optional("pid-property"),
            class_path_variable: record.optional("class-path-variable"),
            own_arguments: record.all("own-argument"),
            debugger_host: record.optional("debugger-host"),
            option_prefixes: record.all("option-prefix"),
            arguments_file: record.optional("arguments-file").map(|path| ArgumentsFile {
                path,
                packed_options: record.all("arguments-file-option"),
                holds_jvm_options: record.optional("arguments-file-holds-jvm-options").unwrap_or(false),
            }),
            unread_files: record.all("unread-file"),
        }
    }
}

impl Splitting {
    /// The default has no name, so that an app without a script has no line for it in its settings.
    fn name(self) -> Option<&'static str> {
        match self {
            Self::Blanks => None,
            Self::Xargs => Some("xargs"),
            Self::Eval => Some("eval"),
            Self::Windows => Some("windows"),
        }
    }

    fn named(name: Option<&str>) -> Self {
        let named = [Self::Xargs, Self::Eval, Self::Windows];
        named.into_iter().find(|splitting| splitting.name() == name).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn habits(splitting: Splitting) -> ScriptHabits {
        let list = |text: &str| vec![text.to_owned()];
        ScriptHabits {
            leading_variables: list("A"),
            option_variables: list("B"),
            splitting,
            final_options: list("-Dc"),
            options_since_java_9: list("-Dd"),
            pid_property: Some("e".into()),
            class_path_variable: Some("F".into()),
            own_arguments: list("-g"),
            debugger_host: Some("*".into()),
            option_prefixes: list("-H"),
            arguments_file: Some(ArgumentsFile {
                path: "i".into(),
                packed_options: list("-Dj"),
                holds_jvm_options: true,
            }),
            unread_files: list("k"),
        }
    }

    #[test]
    fn every_habit_survives_the_settings_file() {
        for splitting in [Splitting::Blanks, Splitting::Xargs, Splitting::Eval, Splitting::Windows] {
            let mut record = Record::default();
            habits(splitting).write(&mut record);
            assert_eq!(ScriptHabits::read(&Record::parse(&record.to_string()).unwrap()), habits(splitting));
        }
    }

    #[test]
    fn paths_move_with_the_distribution() {
        let moved = habits(Splitting::Blanks).below("app");
        assert_eq!(moved.unread_files, ["app/k"]);
        assert_eq!(moved.arguments_file.unwrap().path, "app/i");
        assert_eq!(habits(Splitting::Blanks).below(""), habits(Splitting::Blanks));
    }
}
