//! Single-file apps: unpacking, upgrades, and the data that they keep.

use std::fs;
use std::time::Duration;

use crate::support::servers::Background;
use crate::support::{Jar, Runnable, Sandbox, fingerprints};

#[test]
fn a_single_file_unpacks_once_and_heals() {
    let sandbox = Sandbox::new();
    let single = sandbox.path("renamed");
    fs::rename(sandbox.pack([sandbox.probe(), "--format", "single"]).launcher, &single).unwrap();
    let start = |args: &[&str]| Background::start(sandbox.command(&single).args(args));
    for millis in [3, 10, 20, 40] {
        let _killed = start(&["args"]);
        std::thread::sleep(Duration::from_millis(millis));
    }
    for mut launch in [(); 8].map(|()| start(&["child", "sh", "-c", "env | grep -c _RPACK; ls /proc/self/fd | wc -l"]))
    {
        assert_eq!(launch.finish().ok(), "0\n4\n");
    }
    assert_eq!(start(&["property", "rpack.app.launcher"]).line(), single.to_str().unwrap());

    let home = std::path::PathBuf::from(start(&["property", "rpack.app.home"]).line());
    let whole = fingerprints(&home);
    fs::remove_file(home.join("jre/lib/modules")).unwrap();
    fs::write(home.join("lib/probe.jar"), "cut").unwrap();
    assert_eq!(start(&["restart"]).finish().ok(), "again\n");
    assert_eq!(fingerprints(&home), whole);

    // A new version removes the old one, but not while that runs.
    let mut running = start(&["wait"]);
    running.line();
    Jar::with_main("Hello").save(sandbox.path("probe.jar"));
    let newer = sandbox.pack(["probe.jar", "--format", "single"]).launcher;
    assert_eq!((sandbox.command(&newer).run().ok().as_str(), home.exists()), ("Hello, world!\n", true));
    drop(running);
    assert_eq!((sandbox.command(&newer).run().ok().as_str(), home.exists()), ("Hello, world!\n", false));

    let bytes = fs::read(&single).unwrap();
    fs::write(&single, &bytes[..bytes.len() / 2]).unwrap();
    start(&["args"]).finish().fails(1, "get this file again");
}
