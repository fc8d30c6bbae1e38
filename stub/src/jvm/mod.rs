//! Creates the VM, and calls the app as the JDK's launcher does.
//!
//! Only `native` calls C code. The other files are safe code that tells it which Java methods to call.

mod class_path;
mod entry;
mod error_log;
mod helper;
mod main_class;
mod native;
mod show;
mod system;

pub use entry::run_app;
pub use helper::Helper;
pub use native::env::Env;
pub use native::references::Outcome;
pub use native::signature::Value;
pub use native::splash::SplashLibrary;
pub use native::types;
pub use native::vm::{Libjvm, Vm};
pub use system::{current_thread, is_shutting_down, load_app_class, set_property};
