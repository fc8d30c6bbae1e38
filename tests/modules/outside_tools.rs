//! An app works with the agents and monitoring tools that its user brings, and that its author never heard of.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::reasons::reasons;
use crate::support::{HELLO, Jar, Jdk, Runnable, Sandbox, args, toolbox};

/// Runs hello under `java -jar` and packed, once for each value of `JAVA_TOOL_OPTIONS`.
fn assert_hello_is_unharmed(sandbox: &Sandbox, jdk: &Jdk, values: &[String]) {
    let packed = sandbox.pack(args![sandbox.hello(), "--jdk", jdk.dir]);
    for value in values {
        let run = |command: &mut Command| command.env("JAVA_TOOL_OPTIONS", value).run();
        let expected = run(sandbox.command(jdk.tool("java")).args(["-jar", "hello.jar"]));
        assert!(expected.status == 0 && expected.stdout.ends_with(HELLO), "{expected:#?}");
        assert_eq!(run(&mut sandbox.command(&packed.launcher)), expected);
    }
}

#[test]
fn options_for_every_jvm_of_a_host_do_not_stop_an_app() {
    let sandbox = Sandbox::new();
    Jar::default().attribute("Premain-Class", "Watcher").fixture("Watcher").save(sandbox.path("agent.jar"));
    let values = [
        "-javaagent:agent.jar",
        "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0",
        "-XX:FlightRecorderOptions=stackdepth=32",
    ];
    for jdk in Jdk::since(11) {
        assert_hello_is_unharmed(&sandbox, jdk, &values.map(str::to_owned));
    }
}

#[test]
#[ignore = "needs real agents: run scripts/test"]
fn real_agents_run_in_an_app_that_names_none_of_their_modules() {
    let agent = |name: &str| format!("-javaagent:{}", toolbox(&format!("apps/{name}.jar")).display());
    // The first line that it logs has the time in it. Its warnings and errors still show.
    let quiet = "-Dio.opentelemetry.javaagent.slf4j.simpleLogger.defaultLogLevel=warn";
    let no_export = "-Dotel.traces.exporter=none -Dotel.metrics.exporter=none -Dotel.logs.exporter=none";
    let values = [
        format!("{} {quiet} {no_export} -Xshare:off -XX:TieredStopAtLevel=1", agent("opentelemetry-javaagent")),
        format!("{}=jmx=true", agent("jacoco-agent")),
    ];
    assert_hello_is_unharmed(&Sandbox::new(), Jdk::newest(), &values);
}

#[test]
fn a_monitoring_tool_can_reach_the_jmx_agent() {
    let sandbox = Sandbox::new();
    let jar = Jar::with_main("Monitored").save(sandbox.path("app.jar"));
    for jdk in Jdk::since(11) {
        let packed = sandbox.pack(args![jar, "--jdk", jdk.dir, "--ignore-user-options"]);
        // The app ends when its input does, so also when this test fails.
        let mut app = sandbox.command(packed.launcher).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let id = BufReader::new(app.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let status = sandbox.command(jdk.tool("jcmd")).args([&id, "ManagementAgent.status"]).run();
        assert!(app.wait().unwrap().success());
        assert!(status.stdout.contains("Agent: disabled"), "{status:#?}");
    }
}

#[test]
fn modules_for_outside_tools_bring_nothing_large_and_yield_to_exclusions() {
    let sandbox = Sandbox::new();
    let chosen = reasons(&sandbox, Jar::with_main("Hello"), &[]);
    assert!(chosen["java.instrument"].contains("agents"));
    for large in ["jdk.localedata", "jdk.charsets", "java.xml", "java.desktop"] {
        assert!(!chosen.contains_key(large), "{chosen:#?}");
    }
    // The JMX agent needs java.rmi only by way of another module.
    let chosen = reasons(&sandbox, Jar::with_main("Hello"), &["--exclude-modules", "java.rmi,java.instrument"]);
    assert!(!chosen.contains_key("jdk.management.agent"));
    assert!(!chosen.contains_key("java.instrument"));
    assert!(chosen.contains_key("jdk.management"));
}
