//! Keeps a `--single-instance` app to one process.
//!
//! The first launch holds a lock. A later one leaves its arguments as a file beside that lock, in a
//! folder that only this user can enter, and waits until they are taken.

mod delivery;
mod inbox;
mod role;

pub use delivery::deliver_in_background;
pub use inbox::Inbox;
pub use role::{Role, claim};
