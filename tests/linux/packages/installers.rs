//! Runs dpkg and rpm on a system other than the host.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::root::Root;
use crate::support::{Run, Runnable, Sandbox};

pub fn rpm(sandbox: &Sandbox, root: &Path) -> Command {
    let mut command = sandbox.command("rpm");
    command.arg("--root").arg(root).args(["--dbpath", "/tmp/rpmdb"]);
    command
}

pub fn dpkg_install(root: &Root, options: &[&str], deb: &Path) -> Run {
    fs::copy(deb, root.dir.join("tmp/app.deb")).unwrap();
    root.command("dpkg").args(options).args(["-i", "/tmp/app.deb"]).run()
}
