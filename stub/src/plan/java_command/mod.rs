//! Plans a launch of the launcher that stands as `java` in the runtime of an app with a script or child JVMs.
//!
//! It runs a plain launch itself, since then the start-up cache applies. All else is for the JDK's own `java`.

mod command_line;
mod manifest;
mod plain_launch;
mod shipped_jars;

pub use plain_launch::{plan_if_plain, with_added_options};
pub use shipped_jars::use_as_class_path;
