//! Requests for JDKs and base images. Proxies, redirects and retries work as in curl, and the OS's own CAs are trusted.

mod client;
mod download;
mod failure;
mod proxy;
mod retry;
mod url;

pub use client::{Client, Headers};
pub use failure::Refused;
pub use url::{Url, basic_authorization};
