//! The examples run rpack from Maven and from Gradle.

use crate::support::{Jdk, RPACK, Runnable, Sandbox, args, project};

#[test]
#[ignore = "needs Debian's Maven and Gradle: run scripts/test"]
fn maven_and_gradle_pack_the_app() {
    let sandbox = Sandbox::new();
    sandbox.run("cp", args!["-r", project("examples"), "."]);
    // This may fail for a few links that lead nowhere.
    sandbox.command("cp").args(["-rL", "/usr/share/maven-repo", "repository"]).run();
    std::fs::create_dir(sandbox.path("bin")).unwrap();
    std::os::unix::fs::symlink(RPACK, sandbox.path("bin/rpack")).unwrap();

    let maven = "mvn --offline --quiet -Dmaven.repo.local=../../repository package";
    let gradle = "gradle --offline --no-daemon --gradle-user-home=../../gradle-home rpack";
    for (example, script, output) in [("maven", maven, "target/dist"), ("gradle", gradle, "build/dist")] {
        let folder = sandbox.path("examples").join(example);
        let mut build = sandbox.command("sh");
        build.env("PATH", format!("{}:/usr/bin:/bin", sandbox.path("bin").display()));
        build.env("JAVA_HOME", Jdk::linux(17).dir).current_dir(&folder).args(["-c", script]).run().ok();
        sandbox.assert_says_hello(folder.join(output).join("hello/hello"));

        // The built project is also found by its folder.
        let found = sandbox.pack([folder.to_str().unwrap(), "--main-class", "Hello"]);
        sandbox.assert_says_hello(found.launcher);
    }
}
