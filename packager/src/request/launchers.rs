//! The app's launchers, as the options describe them.

use anyhow::Result;
use rpack_contract::options::{Word, parser, split};

use super::options::{ExtraLauncher, Options, is_on};
use crate::error::{Hint, Usage, misuse};
use crate::names;

const HINT: &str = "give each JVM option its own --jvm-option, as `java` would take it";

#[derive(Clone)]
pub struct Launcher {
    /// The app's own launcher has none, and takes the app's name.
    pub name: Option<String>,
    /// The name of the distribution's script that it stands for.
    pub script: Option<String>,
    pub main_class: Option<String>,
    pub main_method: Option<String>,
    pub gui: bool,
    pub single_instance: bool,
    /// The options as they were given, which is how the launcher's settings hold them.
    pub jvm_options: Vec<String>,
    /// The same options, one word each, as the VM will get them.
    pub vm_options: Vec<String>,
    pub args: Vec<String>,
}

/// The app's own launcher comes first.
pub fn all(options: &Options) -> Result<Vec<Launcher>> {
    let mut launchers = vec![own(options)?];
    for given in &options.add_launcher {
        launchers.push(extra(given, options)?);
    }
    Ok(launchers)
}

fn own(options: &Options) -> Result<Launcher> {
    Ok(Launcher {
        name: None,
        script: options.script.clone(),
        main_class: options.main_class.clone(),
        main_method: options.main_method.clone(),
        gui: is_on(options.gui),
        single_instance: is_on(options.single_instance),
        jvm_options: options.jvm_option.clone(),
        vm_options: vm_options(&options.jvm_option)?,
        args: options.arg.clone(),
    })
}

/// An extra launcher shares the app's JVM options, and its main class unless it has its own.
fn extra(given: &ExtraLauncher, options: &Options) -> Result<Launcher> {
    names::check(&given.name)?;
    let jvm_options = [options.jvm_option.as_slice(), &given.jvm_option].concat();
    Ok(Launcher {
        name: Some(given.name.clone()),
        script: given.script.clone(),
        main_class: given.main_class.clone().or_else(|| options.main_class.clone()),
        main_method: given.main_method.clone(),
        gui: given.gui,
        single_instance: given.single_instance,
        vm_options: vm_options(&jvm_options)?,
        jvm_options,
        args: given.arg.clone(),
    })
}

/// Runs the launcher's own parser now, so that a bad option fails here and not on a user's machine.
pub fn vm_options(given: &[String]) -> Result<Vec<String>> {
    let mut words = Vec::new();
    for option in given {
        // An @file is read at each launch.
        if option.starts_with('@') {
            continue;
        }
        if split::is_several_options(option.as_bytes()) {
            misuse!("--jvm-option: `{option}` is not one option"; "{HINT}");
        }
        words.extend(split::option(option.as_bytes()).into_iter().map(|text| Word::new(text, "--jvm-option")));
    }
    let is_vm_name = |name: &str| ["server", "client"].contains(&name);
    let parsed = parser::parse(words, 0, is_vm_name).map_err(Usage).hint(HINT)?;

    let mut vm_options: Vec<String> = parsed.vm.iter().map(|word| word.text.to_string()).collect();
    if let Some(file) = parsed.splash {
        vm_options.push(format!("-splash:{file}"));
    }
    Ok(vm_options)
}
