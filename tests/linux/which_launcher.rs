//! The tests get a launcher that is built from the present sources, unless they ask for the committed one.

use std::fs;
use std::path::Path;

use object::{Object, ObjectSection};

use crate::support::{Sandbox, project};

/// Packing changes some of a launcher's data, and none of its machine code.
fn machine_code(program: &Path) -> Vec<u8> {
    let bytes = fs::read(program).unwrap();
    let file = object::File::parse(&*bytes).unwrap();
    file.section_by_name(".text").unwrap().data().unwrap().to_vec()
}

#[track_caller]
fn assert_app_starts_with(sandbox: &Sandbox, expected_launcher: &Path) {
    let launcher = sandbox.pack([sandbox.hello()]).launcher;
    assert!(machine_code(&launcher) == machine_code(expected_launcher), "it is not {}", expected_launcher.display());
    sandbox.assert_says_hello(launcher);
}

#[test]
fn apps_get_the_launcher_that_cargo_has_just_built() {
    assert_app_starts_with(&Sandbox::new(), Path::new(env!("CARGO_BIN_EXE_launcher-under-test")));
}

#[test]
fn a_test_can_ask_for_the_committed_launcher() {
    let target = if cfg!(target_arch = "aarch64") { "linux-arm64" } else { "linux-x64" };
    let committed = project("packager/launchers").join(target);
    assert_app_starts_with(&Sandbox::with_committed_launcher(), &committed);
}
