//! The examples of rpack in a build.

use crate::support::{Jdk, Runnable, Sandbox};

#[test]
#[ignore = "needs Debian's Maven and Gradle: run scripts/test"]
fn maven_and_gradle_pack_the_app() {
    let sandbox = Sandbox::new();
    sandbox.command("cp").arg("-r").arg(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).arg(".").run().ok();
    sandbox.command("cp").args(["-rL", "/usr/share/maven-repo", "repository"]).run();
    std::fs::create_dir(sandbox.path("bin")).unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_rpack-under-test"), sandbox.path("bin/rpack")).unwrap();

    let builds: [(&str, &[&str], &str); 2] = [
        ("maven", &["mvn", "--offline", "--quiet", "-Dmaven.repo.local=../../repository", "package"], "target/dist"),
        (
            "gradle",
            &["gradle", "--offline", "--no-daemon", "--gradle-user-home=../../gradle-home", "rpack"],
            "build/dist",
        ),
    ];
    for (example, command, output) in builds {
        let folder = sandbox.path("examples").join(example);
        let mut build = sandbox.command(command[0]);
        build
            .env("PATH", format!("{}:/usr/bin:/bin", sandbox.path("bin").display()))
            .env("JAVA_HOME", Jdk::linux(17).home);
        build.current_dir(&folder).args(&command[1..]).run().ok();
        assert_eq!(sandbox.command(folder.join(output).join("hello/hello")).run().ok(), "Hello, world!\n");

        // The built project is also found by its folder.
        let found = sandbox.pack([folder.to_str().unwrap(), "--main-class", "Hello"]);
        assert_eq!(sandbox.command(found.launcher).run().ok(), "Hello, world!\n");
    }
}
