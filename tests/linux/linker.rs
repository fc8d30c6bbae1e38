//! These tests of the linker need the sid root or the released rpack.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use crate::support::{Jdk, Runnable, Sandbox, args, project, toolbox};

/// Runs one of the linker's tests again in the sid root, with one of the JDKs there as the only one.
fn run_in_sid(jdk: &str, test: &str) {
    let mut command = Command::new(project("scripts/in-sid"));
    command.env_remove("RPACK_TEST_JAVA").env("JAVA_HOME", toolbox("jdks").join(jdk));
    let printed = command.arg(std::env::current_exe().unwrap()).args(["--exact", test]).run().ok();
    assert!(printed.contains(" 1 passed"), "{printed}");
}

#[test]
#[ignore = "needs root and Debian sid: run scripts/test"]
fn java_25_and_the_early_access_release_link_as_with_jlink() {
    for jdk in ["debian-x64-25", "linux-x64-28"] {
        run_in_sid(jdk, "linker::a_runtime_is_what_jlink_would_make");
    }
    run_in_sid("linux-x64-28", "linker::preview_classes_are_swapped_in_as_in_the_jdk");
}

#[test]
#[ignore = "needs the released rpack: run scripts/test"]
fn a_repack_replaces_the_first_releases_jimage_and_keeps_its_own() {
    let sandbox = Sandbox::new();
    let options = args![sandbox.hello(), "--jdk", Jdk::linux(17).dir, "--ignore-user-options"];
    let jimage = sandbox.path("dist/hello/jre/lib/modules");
    // This returns the jimage's inode. A reused file keeps its own, and the link stops a new file from getting it.
    let pack_and_keep = |mut rpack: Command, link: &str| {
        rpack.args(&options).run().ok();
        std::fs::hard_link(&jimage, sandbox.path(link)).unwrap();
        jimage.metadata().unwrap().ino()
    };
    let released = pack_and_keep(sandbox.released_rpack(), "released");
    let first = pack_and_keep(sandbox.rpack(), "first");
    assert_ne!(first, released);
    assert_eq!(pack_and_keep(sandbox.rpack(), "second"), first);
    sandbox.assert_says_hello("dist/hello/hello");
}
