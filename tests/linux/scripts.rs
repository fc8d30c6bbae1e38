//! Apps that start through their own script, and the variables that any app is packed with.

use std::fs;

use crate::support::background::Background;
use crate::support::wine::{Wine, pack_for_windows};
use crate::support::{ENDED_BY_SIGTERM, Jar, Packed, Run, Runnable, Sandbox, set_mode};

/// It looks for Java in all the places that scripts do.
const SCRIPT: &str = r#"#!/bin/sh
java=${JAVACMD:-${TOOL_JAVA_HOME:-${JRE_HOME:-$JAVA_HOME}}/bin/java}
[ "$java" = "$(command -v java)" ] || exit 99
exec "$java" $TOOL_OPTS -Dwho=script -cp "$(dirname "$0")/../lib/*" Probe "$@"
"#;
const BATCH_FILE: &str = "@echo off\r\n\"%JAVA_HOME%\\bin\\java.exe\" -Dwho=script -cp \"%~dp0..\\lib\\*\" Probe %*\r\n\
                          exit /b %ERRORLEVEL%\r\n";

/// Writes the distribution `tool`, whose scripts run `Probe`, and returns that name.
pub fn distribution(sandbox: &Sandbox) -> &'static str {
    Jar::with_main("Probe").save(sandbox.path("tool/lib/probe.jar"));
    set_mode(&sandbox.write("tool/bin/tool", SCRIPT), 0o755);
    sandbox.write("tool/bin/tool.bat", BATCH_FILE);
    "tool"
}

#[test]
fn a_script_finds_only_the_runtime_and_has_the_launchers_streams_signals_and_status() {
    let sandbox = Sandbox::new();
    let packed = sandbox.pack([distribution(&sandbox)]);
    let app = || {
        let mut command = sandbox.command(&packed.launcher);
        let variables = ["JAVA_HOME", "JRE_HOME", "JAVACMD", "TOOL_JAVA_HOME", "OTHER_JAVA_HOME"];
        command.envs(variables.map(|name| (name, "/nowhere")));
        command
    };
    app().args(["property", "java.home"]).run().prints_only(&format!("{}\n", packed.runtime().display()));
    app().args(["args", "", "a b", "$HOME;*", "'\""]).run().prints_only("\na b\n$HOME;*\n'\"\n");
    app().arg("stdin").run_with_input(b"ab").prints_only("97 98 ");
    app().args(["exit", "7"]).run().fails(7, "leaving");
    assert!(app().env_remove("PATH").arg("env").run().ok().contains("OTHER_JAVA_HOME=/nowhere\n"));

    let mut waiting = Background::start(app().arg("wait"));
    waiting.line();
    waiting.signal("TERM");
    let stopped = Run { status: ENDED_BY_SIGTERM, stdout: "ready\nhook\n".into(), stderr: String::new() };
    assert_eq!(waiting.finish(), stopped);

    let script = packed.path.join("bin/tool");
    set_mode(&script, 0o644);
    app().args(["args", "no mode"]).run().prints_only("no mode\n");
    fs::write(&script, "echo \"$1\"").unwrap();
    set_mode(&script, 0o755);
    app().arg("no first line").run().prints_only("no first line\n");
    fs::write(&script, "#!/no/shell\n").unwrap();
    app().run().fails(1, "bin/tool: it needs /no/shell");
    fs::remove_file(&script).unwrap();
    app().run().fails(1, "Install it again");
}

#[test]
fn packed_options_reach_the_scripts_jvm_and_not_its_children() {
    let sandbox = Sandbox::new();
    let options = ["--jvm-option=-Dwho=${APPHOME} a", "--allow-jvm-args", "--working-dir", "lib", "--env", "KEY=value"];
    let packed = sandbox.pack([distribution(&sandbox)].iter().chain(&options));
    let app_home = packed.path.display();
    fs::write(packed.path.join("tool.vmoptions"), "-Dfile=1\n").unwrap();

    // The JDK's own `java` runs a launch with an option that is not plain, such as the second.
    for own_option in ["-Dplain", "-Xnoclassgc"] {
        let run = |args: &[&str]| sandbox.command(&packed.launcher).env("TOOL_OPTS", own_option).args(args).run().ok();
        let expected = format!("{own_option}\n-Dwho=script\n-Dwho={app_home} a\n-Dfile=1\n-Dargument=2\n");
        assert_eq!(run(&["options", "-J-Dargument=2"]), expected);
        let environment = run(&["env"]);
        assert!(environment.contains("KEY=value\n") && !environment.contains("_RPACK"), "{environment}");
    }
    assert_eq!(sandbox.run(&packed.launcher, ["cwd"]), format!("{app_home}/lib\n"));

    sandbox.command(&packed.launcher).arg("-J--class-path=x").run().fails(1, "would replace the class path");
    sandbox.try_pack(["tool", "--train", "args"]).fails(1, "leave out --train");
}

#[test]
fn a_single_file_runs_its_script() {
    let sandbox = Sandbox::new();
    let packed = sandbox.pack([distribution(&sandbox), "--format", "single", "--arg", "args"]);
    assert_eq!(sandbox.run(packed.path, ["a b"]), "a b\n");
}

#[test]
fn packed_variables_reach_the_jvm_and_the_dynamic_loader() {
    let sandbox = Sandbox::new();
    let variables =
        ["JAVA_TOOL_OPTIONS=-Dpacked=yes", "LD_LIBRARY_PATH=${APPHOME}/native", "LD_PRELOAD=libm.so.6 absent.so"];
    let options = variables.map(|variable| format!("--env={variable}"));
    let packed = sandbox.outputs_of(sandbox.rpack().args([sandbox.probe(), "--ignore-user-options"]).args(options));
    let Packed { launcher, path, .. } = &packed[0];

    let run = sandbox.command(launcher).env("JAVA_TOOL_OPTIONS", "-Dpacked=no").args(["property", "packed"]).run();
    run.succeeds_saying("'absent.so' from LD_PRELOAD cannot be preloaded");
    assert_eq!(run.stdout, "yes\n");
    let environment = sandbox.run(launcher, ["env"]);
    assert!(environment.contains(&format!("LD_LIBRARY_PATH={}/native\n", path.display())), "{environment}");
    assert!(!environment.contains("_RPACK"), "{environment}");
}

#[test]
#[ignore = "needs Wine: run scripts/test"]
fn a_batch_file_gets_its_arguments_as_text_under_wine() {
    let sandbox = Sandbox::new();
    let wine = Wine::start();
    let packed = &pack_for_windows(&sandbox, [distribution(&sandbox), "--jvm-option=-Dwho=a&b"])[0];
    let run = |args: &[&str]| wine.relayed(&sandbox, &packed.launcher).args(args).run();

    let texts = ["", "a b", "a&echo", "|", "<in", ">out", "^", "(!)", "-Da=b,c", "dir a\\", "say \"&\" now"];
    assert_eq!(run(&[&["args"], &texts[..]].concat()).ok(), texts.join("\n") + "\n");
    assert_eq!(run(&["property", "who"]).ok(), "a&b\n");
    run(&["exit", "7"]).fails(7, "leaving");
    run(&["args", "a\nb"]).fails(1, "argument 2 has a line break");
}
