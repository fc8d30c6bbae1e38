//! Safe wrappers for the C interfaces of the JVM and of the JDK's libraries.

pub mod env;
mod hotspot;
mod members;
pub mod references;
pub mod signature;
pub mod splash;
mod strings;
pub mod types;
pub mod vm;
