//! The JNI edge: makes the VM, and calls the app as the JDK's launcher does.

mod entry;
mod env;
mod file_url;
mod hotspot;
mod vm;

pub use entry::{deliver_instances, run_app};
pub use vm::{Libjvm, Vm};
