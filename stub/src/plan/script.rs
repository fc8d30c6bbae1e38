//! Puts together the plan of a launch that runs the app's own start script.

use std::fs;
use std::path::PathBuf;

use bstr::BString;
use rpack_contract::options::parser;

use super::app::App;
use super::runtime::Runtime;
use super::sources;
use crate::os::Argument;
use crate::support::failure::Failure;

pub struct ScriptPlan {
    pub script: PathBuf,
    pub runtime: Runtime,
    /// These follow the script's own options in each JVM that it starts.
    pub jvm_options: Vec<BString>,
    /// The packed arguments come first, and then the user's.
    pub args: Vec<Argument>,
}

impl ScriptPlan {
    pub fn new(app: &App, script: &str, mut users_args: Vec<Argument>) -> Result<Self, Failure> {
        let runtime = Runtime::find(app)?;
        app.refuse_separator_in_home()?;
        let script = app.path(script);
        fs::metadata(&script).map_err(|error| Failure::cannot_read(&script, error).with_advice_to_reinstall())?;

        let words = sources::gather_for_script(app, &mut users_args)?;
        let jvm_options = words.iter().map(|word| word.text.clone()).collect();
        let options = parser::parse(words, app.settings.java, |_| false).map_err(Failure::new)?;
        if let Some(class_path) = options.class_path {
            return Err(Failure::new(format!(
                "the JVM option `-cp {class_path}` would replace the class path that {} sets. Remove the option.",
                script.display()
            )));
        }
        Ok(Self { script, runtime, jvm_options, args: app.arguments_before(users_args) })
    }
}
