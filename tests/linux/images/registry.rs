//! A real image registry on loopback.

use std::net::TcpStream;
use std::process::Command;

use crate::support::background::Background;
use crate::support::http::free_port;
use crate::support::{Sandbox, wait_until};

pub struct Registry {
    _process: Background,
    pub address: String,
}

impl Registry {
    /// `auth` is that section of its configuration. The registries of one sandbox share their images.
    pub fn start(sandbox: &Sandbox, auth: &str) -> Self {
        let address = format!("127.0.0.1:{}", free_port());
        let config = format!(
            "version: 0.1\nlog: {{level: error, accesslog: {{disabled: true}}}}\n\
             storage: {{filesystem: {{rootdirectory: store}}}}\nhttp: {{addr: '{address}'}}\n{auth}"
        );
        let config = sandbox.write("registry.yml", config);
        let process =
            Background::start(Command::new("docker-registry").current_dir(sandbox.root()).arg("serve").arg(config));
        wait_until("the registry listens", || TcpStream::connect(&address).is_ok());
        Self { _process: process, address }
    }
}
