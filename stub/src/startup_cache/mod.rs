//! The start-up cache: a class archive that the app ships, or builds for itself.
//!
//! A launch's part must stay cheap. It picks an archive that is known to fit (`choice`, `trained`),
//! and now and then records the classes that are loaded (`warming`). The `builder` does the rest,
//! as a rule in a detached process. No failure here may stop the app.

mod background;
mod builder;
mod choice;
mod clock;
mod code_source;
mod command_kind;
mod inputs;
mod recording;
mod scratch;
mod slot;
mod state;
mod sweep;
mod trained;
mod warming;

pub use background::build_in_background;
pub use choice::vm_options;
