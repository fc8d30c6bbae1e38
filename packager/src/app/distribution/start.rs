//! Decides how each launcher starts a distribution.

use std::path::Path;

use anyhow::Result;
use rpack_contract::app::settings::APPHOME;

use super::folder::{Distribution, MainCode};
use super::scripts::{self, Script};
use crate::app::start_script::{self, JavaCommand, Main};
use crate::error::{closest, fail, misuse};
use crate::request::{Launcher, vm_options};
use crate::target::{Os, Target};
use crate::{tree, ui};

/// Paths are from the distribution's root.
pub enum Start {
    /// The launcher starts the JVM itself. `script` is the generated script that it stands in for, if any.
    Java { command: Box<JavaCommand>, script: Option<String> },
    /// The launcher runs this script.
    Script(String),
}

pub struct Starts {
    pub main: Start,
    /// The name of the script that the app's own launcher stands for.
    pub main_script_name: Option<String>,
    /// There is one for each extra launcher. With `None`, it names a class or starts what the app's own does.
    pub extra: Vec<Option<Start>>,
}

impl Starts {
    /// `given_name` is the name that the user gave the app.
    pub fn choose(
        distribution: &Distribution,
        launchers: &[Launcher],
        given_name: Option<&str>,
        target: Target,
    ) -> Result<Self> {
        let chooser = Chooser { distribution, target };
        let script = chooser.main_script(&launchers[0], given_name)?;
        let main = chooser.main_start(script, &launchers[0])?;
        let mut extra = Vec::new();
        for launcher in &launchers[1..] {
            extra.push(chooser.extra_start(launcher, &main)?);
        }
        Ok(Self { main, main_script_name: script.map(|script| script.name.clone()), extra })
    }

    /// Whether some launcher runs a script.
    pub fn keeps_a_script(&self) -> bool {
        self.extra.iter().flatten().chain([&self.main]).any(|start| matches!(start, Start::Script(_)))
    }
}

struct Chooser<'a> {
    distribution: &'a Distribution,
    target: Target,
}

impl<'a> Chooser<'a> {
    /// Returns `None` if no script is to start the app.
    fn main_script(&self, launcher: &Launcher, given_name: Option<&str>) -> Result<Option<&'a Script>> {
        if let Some(name) = &launcher.script {
            return self.script_named(name).map(Some);
        }
        let scripts = &self.distribution.scripts;
        if scripts.len() <= 1 {
            return Ok(scripts.first());
        }
        for app_name in given_name.into_iter().chain([self.distribution.stated.name.as_str()]) {
            if let Some(script) = named_like(scripts, app_name) {
                return Ok(Some(script));
            }
        }
        // The user has said what to start, so no script need be chosen.
        if launcher.main_class.is_some() && self.distribution.main.is_some() {
            return Ok(None);
        }
        misuse!("{} has several start scripts:{}", self.distribution.shown, self.list_scripts();
                "choose the app's with --script NAME; --add-launcher NAME=SCRIPT adds another")
    }

    fn script_named(&self, name: &str) -> Result<&'a Script> {
        let Distribution { scripts, shown, .. } = self.distribution;
        if let Some(script) = scripts.iter().find(|script| script.is_named(name)) {
            return Ok(script);
        }
        if scripts.is_empty() {
            misuse!("{shown} has no start scripts, and so none named {name}"; "leave out --script");
        }
        let hint = match closest(name, scripts.iter().map(|script| script.name.as_str())) {
            Some(similar) => format!("did you mean `{similar}`?"),
            None => "choose one of these".to_owned(),
        };
        misuse!("{shown} has no start script named {name}, but these:{}", self.list_scripts(); "{hint}")
    }

    fn list_scripts(&self) -> String {
        self.distribution.scripts.iter().map(|script| format!("\n  {}", script.name)).collect()
    }

    fn main_start(&self, script: Option<&Script>, launcher: &Launcher) -> Result<Start> {
        let shown = &self.distribution.shown;
        let Some(script) = script else {
            let Some(code) = &self.distribution.main else {
                fail!("{shown} has no start script, and no jar of its own with a Main-Class";
                      "name the class to start with --main-class");
            };
            return Ok(start_without_script(code));
        };
        if let Some(start) = self.understood(script) {
            return Ok(start);
        }
        if launcher.main_class.is_some() || launcher.main_method.is_some() {
            return match &self.distribution.main {
                Some(code) if launcher.script.is_none() => Ok(start_without_script(code)),
                _ => misuse!("the script {} of {shown} decides itself what it starts", script.name;
                             "leave out --main-class and --main-method, or pack a jar of the app"),
            };
        }

        let path = self.file_for_target(script)?;
        let Some(outside_jar) = self.jar_outside(&path) else { return Ok(Start::Script(path)) };
        let problem = format!("{path} in {shown} runs {outside_jar}, which the app's users will not have");
        let Some(code) = &self.distribution.main else {
            fail!("{problem}"; "pack that jar, or name the class to start with --main-class");
        };
        ui::note(format_args!("{problem}; so the app starts from {} instead", code.class_path[0]));
        Ok(start_without_script(code))
    }

    /// `--add-launcher NAME=WORD` may name a script in place of a class.
    fn extra_start(&self, launcher: &Launcher, main: &Start) -> Result<Option<Start>> {
        let scripts = &self.distribution.scripts;
        let script = match (&launcher.script, &launcher.main_class) {
            (Some(name), _) => self.script_named(name)?,
            // A script gives no class path on which a class could be found.
            (None, Some(word)) if matches!(main, Start::Script(_)) => self.script_named(word)?,
            (None, Some(word)) => match scripts.iter().find(|script| script.is_named(word)) {
                Some(script) => script,
                None => return Ok(None),
            },
            (None, None) => return Ok(None),
        };
        // All launchers that start the JVM themselves share one class path.
        if let Some(start) = self.understood(script)
            && starts_the_same_code(&start, main)
        {
            return Ok(Some(start));
        }
        Ok(Some(Start::Script(self.file_for_target(script)?)))
    }

    /// Returns `None` unless a known generator wrote the script, and the launcher can do all that it does.
    fn understood(&self, script: &Script) -> Option<Start> {
        let path = match self.target.os() {
            Os::Windows => script.batch.as_ref().or(script.shell.as_ref()),
            Os::Linux | Os::Macos => script.shell.as_ref().or(script.batch.as_ref()),
        };
        let path = self.follow_link(path?);
        let mut command = start_script::read(&self.distribution.root, &path)?;
        if self.target.os() != Os::Windows && script.shell.is_none() {
            for word in command.jvm_options.iter_mut().chain(&mut command.args).filter(|word| word.contains(APPHOME)) {
                *word = word.replace('\\', "/");
            }
        }
        // A script finds the jars that are added to such a folder later, and a launcher's class path is fixed.
        let has_wildcard = command.class_path.iter().chain(&command.module_path).any(|entry| entry.contains('*'));
        // The launcher would add all modules to the class path's code, and the script adds none.
        let has_unused_modules = !command.module_path.is_empty() && !matches!(command.main, Main::Module(_));
        if has_wildcard || has_unused_modules || vm_options(&command.jvm_options).is_err() {
            return None;
        }
        Some(Start::Java { command: Box::new(command), script: Some(path) })
    }

    fn file_for_target(&self, script: &Script) -> Result<String> {
        let (path, kind) = match self.target.os() {
            Os::Windows => (&script.batch, ".bat or .cmd file"),
            Os::Linux | Os::Macos => (&script.shell, "shell script"),
        };
        let Some(path) = path else {
            fail!("{} cannot start on {}: it has no {kind} named {}", self.distribution.shown, self.target, script.name;
                  "pack the distribution that its makers offer for that system, or leave out that target");
        };
        Ok(self.follow_link(path))
    }

    /// A script finds the distribution from its own place, and a link ships as a copy. So one that leads to another
    /// folder of the distribution is followed now.
    fn follow_link(&self, path: &str) -> String {
        let root = &self.distribution.root;
        let real = dunce::canonicalize(root.join(path)).unwrap_or_default();
        match real.strip_prefix(root).map(tree::portable) {
            Ok(Ok(real_path)) if tree::parent(&real_path) != tree::parent(path) => real_path,
            _ => path.to_owned(),
        }
    }

    /// Returns a jar of this machine that the script names by its whole path, as those of Linux packages do.
    fn jar_outside(&self, path: &str) -> Option<String> {
        let text = scripts::read(&self.distribution.root.join(path))?;
        let mut paths =
            scripts::words(&text).flat_map(|word| word.split(['=', ':'])).map(|part| part.trim_matches('"'));
        let is_outside = |path: &&str| path.starts_with('/') && tree::has_extension(path, &["jar"]);
        paths.find(|path| is_outside(path) && is_installed(path, &self.distribution.root)).map(str::to_owned)
    }
}

/// Whether the jar is on this machine, or would be if the distribution were installed where the path says.
fn is_installed(jar: &str, root: &Path) -> bool {
    Path::new(jar).is_file() || root.join(tree::file_name(jar)).is_file()
}

/// The maker's name may come first, as in `apache-ant`.
fn named_like<'a>(scripts: &'a [Script], app_name: &str) -> Option<&'a Script> {
    let find = |name: &str| scripts.iter().find(|script| script.name.eq_ignore_ascii_case(name));
    find(app_name).or_else(|| find(app_name.split_once('-')?.1))
}

fn start_without_script(code: &MainCode) -> Start {
    let mut class_path = code.class_path.clone();
    let main = match &code.class {
        Some(class) => Main::Class(class.clone()),
        None => Main::Jar(class_path.remove(0)),
    };
    let command = JavaCommand {
        class_path,
        module_path: Vec::new(),
        main,
        jvm_options: Vec::new(),
        args: Vec::new(),
        habits: Default::default(),
    };
    Start::Java { command: Box::new(command), script: None }
}

fn starts_the_same_code(start: &Start, other: &Start) -> bool {
    let (Start::Java { command, .. }, Start::Java { command: other, .. }) = (start, other) else { return false };
    let are_classes = matches!((&command.main, &other.main), (Main::Class(_), Main::Class(_)));
    are_classes && command.class_path == other.class_path
}
