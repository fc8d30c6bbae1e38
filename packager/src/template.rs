//! Fills in the text files that rpack writes.

use anyhow::Result;
use minijinja::{Environment, UndefinedBehavior, Value};

/// `template` is one of `rpack_templates`. The caller escapes the values for the file's format.
pub fn render(template: &str, values: Value) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    // Jinja drops one line end from the template, and a Windows checkout may have added CRs.
    Ok(environment.render_str(&format!("{}\n", template.replace('\r', "")), values)?)
}
