//! Finds, downloads and reads a JDK or JRE of any platform.
//!
//! [`choose`] picks a [`java_home::JavaHome`] for each target, and [`Jdk::open`] reads its modules.

mod adoptium;
pub mod binary;
pub mod choose;
mod contents;
mod installed;
pub mod java_home;
pub mod jimage;
mod jmod;
pub mod licence;
mod local;
mod module;
pub mod named;
mod portable;
pub mod records;
mod store;
pub mod too_new;
mod unpack;
pub mod version;

pub use contents::Jdk;
pub use module::{Data, Module, Resource};
