//! Lets the runtime's own `java` answer options such as `-version`, which print something and end.

use std::process::Command;

use rpack_contract::options::variables;

use super::environment;
use crate::os;
use crate::plan::Plan;
use crate::support::failure::Failure;

/// Returns the exit status of `java`.
pub fn answer(plan: &Plan) -> Result<i32, Failure> {
    let options = &plan.options;
    let words = options.vm.iter().map(|word| &word.text).chain(&options.show_settings).chain(&options.query);
    let java = plan.runtime.java_command();
    let mut command = Command::new(&java);
    command.args(words.map(|word| os::text_from_bytes(word)));
    // This variable's options are among the words already.
    command.env_remove(variables::JDK_OPTIONS);
    os::change_env(environment::while_creating_vm(plan));
    let status = command.status().map_err(|error| Failure::cannot_run(&java, error))?;
    Ok(status.code().unwrap_or(Failure::GENERAL))
}
