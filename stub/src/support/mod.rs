//! Small parts that several folders of the launcher need.

pub mod code_page;
pub mod dirs;
pub mod failure;
pub mod handoff;
pub mod task;
pub mod trace;
