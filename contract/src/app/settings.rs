//! What the packager tells a launcher, in the file at [`settings_path`](super::layout::settings_path).

use super::layout::OPTIONS_FILE_EXTENSION;
use super::script_habits::ScriptHabits;
use crate::record::Record;

/// This stands for the app's home in packed options, packed arguments, packed variables and `.vmoptions` files.
pub const APPHOME: &str = "${APPHOME}";
const FORMAT: u32 = 1;
const HEADER: &str = "# Written by rpack for the launcher. JVM options belong in the .vmoptions file.";

/// Its paths start at the app's home, with `/` between their parts.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Settings {
    pub name: String,
    pub identifier: String,
    pub version: String,
    /// The runtime's feature release, such as 21.
    pub java: u32,
    pub entry: Entry,
    /// This starts with the main jar, if there is one.
    pub class_path: Vec<String>,
    pub module_path: Vec<String>,
    /// Every jar that the app may load at its start, those that `Class-Path` names included.
    pub code: Vec<String>,
    pub manifest: ManifestEffects,
    pub jvm_options: Vec<String>,
    pub args: Vec<String>,
    pub working_dir: Option<String>,
    /// Each is `KEY=VALUE`, a variable that the app and its children get.
    pub env: Vec<String>,
    pub script_habits: ScriptHabits,
    /// The app ships native libraries beside its jars.
    pub native_libraries: bool,
    /// The app draws, or has native code of its own, which may expect Windows to find `jawt.dll`.
    pub needs_jawt: bool,
    /// Arguments that begin with `-J` are JVM options.
    pub allow_jvm_args: bool,
    /// Only the packed JVM options count, and no file or variable of the user's.
    pub ignore_user_options: bool,
    pub single_instance: bool,
    /// The app builds a class archive in the user's cache folder.
    pub self_warming: bool,
    /// The app gives up peak speed and late class patching, to start sooner.
    pub optimizes_startup: bool,
    /// The class loader reaches some jar by a URL that is not simply its path, as a `Class-Path` with escapes is.
    pub has_unusual_urls: bool,
    pub trained: Option<Trained>,
}

/// How the app's first method is found.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub enum Entry {
    /// The main jar's manifest names the class, as for `java -jar`.
    #[default]
    Jar,
    Class(String),
    /// The text is `module/class`.
    Module(String),
    /// The app starts at a static method of any name.
    Method {
        class: String,
        method: String,
        takes_args: bool,
    },
    /// The class is a JavaFX application with JavaFX on its class path, which the JDK refuses to start.
    JavaFx(String),
    /// The app's own start script, at this path, runs with the runtime as its Java.
    Script(String),
}

/// Attributes of the main jar's manifest that the launcher applies itself: the splash
/// always, the others when the entry is not [`Entry::Jar`].
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct ManifestEffects {
    pub add_exports: Option<String>,
    pub add_opens: Option<String>,
    pub native_access: bool,
    pub final_field_mutation: bool,
    pub agent: bool,
    /// The splash's name in the jar. A copy lies in the folder [`SPLASH_DIR`](super::layout::SPLASH_DIR).
    pub splash: Option<String>,
}

/// A class archive that ships with the app.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Trained {
    pub archive: String,
    /// The digest of the contents of [`Settings::code`] and then of the archive.
    pub digest: String,
    /// The archive holds more than the JDK's classes. It then names the jars by [`crate::os::alias_for_app_home`].
    pub has_app_classes: bool,
    /// Its classes may have been linked ahead of time.
    pub may_be_linked: bool,
    /// The options that it was made with, of those that an archive depends on.
    pub options: Vec<String>,
}

impl Settings {
    pub fn to_text(&self) -> String {
        let mut record = Record::default();
        record
            .put("format", FORMAT)
            .put("name", &self.name)
            .put("identifier", &self.identifier)
            .put("version", &self.version)
            .put("java", self.java);
        self.entry.write(&mut record);
        record
            .put_all("class-path", &self.class_path)
            .put_all("module-path", &self.module_path)
            .put_all("code", &self.code);
        self.manifest.write(&mut record);
        self.script_habits.write(&mut record);
        record
            .put_all("jvm-option", &self.jvm_options)
            .put_all("arg", &self.args)
            .put_all("working-dir", &self.working_dir)
            .put_all("env", &self.env)
            .put("native-libraries", self.native_libraries)
            .put("needs-jawt", self.needs_jawt)
            .put("allow-jvm-args", self.allow_jvm_args)
            .put("ignore-user-options", self.ignore_user_options)
            .put("single-instance", self.single_instance)
            .put("self-warming", self.self_warming)
            .put("optimize-startup", self.optimizes_startup)
            .put("unusual-urls", self.has_unusual_urls);
        if let Some(trained) = &self.trained {
            trained.write(&mut record);
        }
        format!("{HEADER}\n{record}")
    }

    /// A flag that came after the format's first release may be missing, and then it is off.
    pub fn parse(text: &str) -> Result<Self, String> {
        let record = Record::parse(text)?;
        if record.required::<u32>("format")? != FORMAT {
            return Err("it was written for another version of the launcher".into());
        }
        Ok(Self {
            name: record.required("name")?,
            identifier: record.required("identifier")?,
            version: record.required("version")?,
            java: record.required("java")?,
            entry: Entry::read(&record)?,
            class_path: record.all("class-path"),
            module_path: record.all("module-path"),
            code: record.all("code"),
            manifest: ManifestEffects::read(&record)?,
            jvm_options: record.all("jvm-option"),
            args: record.all("arg"),
            working_dir: record.optional("working-dir"),
            env: record.all("env"),
            script_habits: ScriptHabits::read(&record),
            native_libraries: record.required("native-libraries")?,
            needs_jawt: record.optional("needs-jawt").unwrap_or(false),
            allow_jvm_args: record.required("allow-jvm-args")?,
            ignore_user_options: record.required("ignore-user-options")?,
            single_instance: record.required("single-instance")?,
            self_warming: record.required("self-warming")?,
            optimizes_startup: record.optional("optimize-startup").unwrap_or(false),
            has_unusual_urls: record.optional("unusual-urls").unwrap_or(false),
            trained: Trained::read(&record)?,
        })
    }

    /// The variable that holds the user's JVM options: `my-tool` gives `MY_TOOL_OPTS`.
    pub fn options_variable(&self) -> String {
        let capital = |letter: char| if letter.is_ascii_alphanumeric() { letter.to_ascii_uppercase() } else { '_' };
        self.name.chars().map(capital).chain("_OPTS".chars()).collect()
    }

    pub fn options_file_name(&self) -> String {
        format!("{}.{OPTIONS_FILE_EXTENSION}", self.name)
    }
}

impl Entry {
    fn write(&self, record: &mut Record) {
        match self {
            Self::Jar => record,
            Self::Class(class) => record.put("main-class", class),
            Self::Module(module) => record.put("module", module),
            Self::Method { class, method, takes_args } => {
                record.put("main-class", class).put("main-method", method).put("main-takes-args", takes_args)
            }
            Self::JavaFx(class) => record.put("javafx-class", class),
            Self::Script(path) => record.put("script", path),
        };
    }

    fn read(record: &Record) -> Result<Self, String> {
        if let Some(class) = record.optional("main-class") {
            let Some(method) = record.optional("main-method") else { return Ok(Self::Class(class)) };
            return Ok(Self::Method { class, method, takes_args: record.required("main-takes-args")? });
        }
        if let Some(module) = record.optional("module") {
            return Ok(Self::Module(module));
        }
        if let Some(class) = record.optional("javafx-class") {
            return Ok(Self::JavaFx(class));
        }
        if let Some(path) = record.optional("script") {
            return Ok(Self::Script(path));
        }
        Ok(Self::Jar)
    }
}

impl ManifestEffects {
    fn write(&self, record: &mut Record) {
        record
            .put_all("add-exports", &self.add_exports)
            .put_all("add-opens", &self.add_opens)
            .put("native-access", self.native_access)
            .put("final-field-mutation", self.final_field_mutation)
            .put("agent", self.agent)
            .put_all("splash", &self.splash);
    }

    fn read(record: &Record) -> Result<Self, String> {
        Ok(Self {
            add_exports: record.optional("add-exports"),
            add_opens: record.optional("add-opens"),
            native_access: record.required("native-access")?,
            final_field_mutation: record.optional("final-field-mutation").unwrap_or(false),
            agent: record.required("agent")?,
            splash: record.optional("splash"),
        })
    }
}

impl Trained {
    fn write(&self, record: &mut Record) {
        record
            .put("trained-archive", &self.archive)
            .put("trained-digest", &self.digest)
            .put("trained-app-classes", self.has_app_classes)
            .put("trained-linked", self.may_be_linked)
            .put_all("trained-option", &self.options);
    }

    fn read(record: &Record) -> Result<Option<Self>, String> {
        let Some(archive) = record.optional("trained-archive") else { return Ok(None) };
        Ok(Some(Self {
            archive,
            digest: record.required("trained-digest")?,
            has_app_classes: record.required("trained-app-classes")?,
            may_be_linked: record.optional("trained-linked").unwrap_or(false),
            options: record.all("trained-option"),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn entry() -> impl Strategy<Value = Entry> {
        prop_oneof![
            Just(Entry::Jar),
            ".*".prop_map(Entry::Class),
            ".*".prop_map(Entry::Module),
            ".*".prop_map(Entry::JavaFx),
            ".*".prop_map(Entry::Script),
            (".*", ".*").prop_map(|(class, method)| Entry::Method { class, method, takes_args: true }),
        ]
    }

    proptest! {
        #![proptest_config(crate::property_tests::seeded())]

        #[test]
        fn any_text_survives(
            name in "(?s).*",
            args in prop::collection::vec("[\\\\nr\r\n=# a]*", 0..4),
            working_dir in any::<Option<String>>(),
            entry in entry(),
        ) {
            let trained = Some(Trained { options: args.clone(), ..Trained::default() });
            let env = args.clone();
            let settings = Settings { name, args, env, working_dir, entry, trained, ..Settings::default() };
            prop_assert_eq!(Settings::parse(&settings.to_text()), Ok(settings));
        }

        #[test]
        fn a_cut_off_file_is_refused(length in 0..200usize) {
            prop_assert!(Settings::parse(&Settings::default().to_text()[..length]).is_err());
        }
    }

    #[test]
    fn the_options_variable_is_the_name_in_capitals() {
        let settings = Settings { name: "my-tool 2".into(), ..Settings::default() };
        assert_eq!(settings.options_variable(), "MY_TOOL_2_OPTS");
    }
}
