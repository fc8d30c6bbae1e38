//! Decides everything about a launch before anything is loaded: the app, its runtime, the VM and its options.

mod app;
mod decision;
mod runtime;
mod sources;
mod vm_options;
mod wildcard;

pub use app::App;
pub use decision::Plan;
pub use runtime::Runtime;
pub use vm_options::vm_options;
