//! An app whose start script a known generator wrote gets the native launcher, and behaves as under that script.
//!
//! The scripts come from the generators themselves, or from the templates in their jars.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rpack::app::start_script::{self, JavaCommand, Main};

use crate::support::{Jar, Jdk, Runnable, Sandbox, args, set_mode, toolbox};

const ROOT: &str = "tool";
const SCRIPT: &str = "bin/tool";
const BATCH_FILE: &str = "bin/tool.bat";
const APPASSEMBLER_TEMPLATES: &str = "org/codehaus/mojo/appassembler/daemon/script";
const SBT_TEMPLATES: &str = "com/typesafe/sbt/packager/archetypes/scripts";

/// A distribution, and the app that was packed from it.
struct Pair<'a> {
    sandbox: &'a Sandbox,
    app_home: PathBuf,
    launcher: PathBuf,
}

impl<'a> Pair<'a> {
    fn pack(sandbox: &'a Sandbox, options: &[&str]) -> Self {
        understood(sandbox, SCRIPT);
        let packed = sandbox.pack([&[ROOT, "--script", "tool"], options].concat());
        // With no script, only a launcher that stands in for it can start the app.
        fs::remove_file(packed.path.join(SCRIPT)).unwrap();
        Self { sandbox, app_home: packed.path, launcher: packed.launcher }
    }

    fn launcher(&self) -> Command {
        self.sandbox.command(&self.launcher)
    }

    /// Checks that the script and the launcher print the same, and returns that.
    #[track_caller]
    fn assert_same(&self, variables: &[(&str, &str)], args: &[&str]) -> String {
        let root = self.sandbox.path(ROOT);
        let mut script = self.sandbox.command(root.join(SCRIPT));
        script.env("JAVA_HOME", &Jdk::newest().dir);
        let expected = comparable(&script.envs(variables.to_vec()).args(args).run().ok(), &root);
        let actual = comparable(&self.launcher().envs(variables.to_vec()).args(args).run().ok(), &self.app_home);
        assert_eq!(actual, expected, "{variables:?} {args:?}");
        actual
    }
}

/// Leaves out what must differ: the app's folder, the id of its process, and rpack's own properties.
fn comparable(output: &str, folder: &Path) -> String {
    let mut lines = String::new();
    for line in output.replace(folder.to_str().unwrap(), "ROOT").lines() {
        if !line.starts_with("-Dapp.pid=") && !line.starts_with("-Drpack.") {
            lines += &format!("{line}\n");
        }
    }
    lines
}

#[track_caller]
fn understood(sandbox: &Sandbox, script: &str) -> JavaCommand {
    let root = sandbox.path(ROOT);
    let command = start_script::read(&root, script);
    command.unwrap_or_else(|| panic!("{script} has the fingerprint {:?}", start_script::fingerprint(&root, script)))
}

/// Checks that a script is not understood after any one of these replacements.
#[track_caller]
fn assert_edits_are_noticed(sandbox: &Sandbox, script: &str, edits: &[(&str, &str)]) {
    let path = Path::new(ROOT).join(script);
    let original = sandbox.read(&path);
    for (old, new) in edits {
        assert!(original.contains(old), "{old}");
        sandbox.write(&path, original.replacen(old, new, 1));
        assert_eq!(start_script::read(&sandbox.path(ROOT), script), None, "{new}");
    }
    sandbox.write(&path, original);
}

fn write_script(sandbox: &Sandbox, script: &str, template: &str, values: &[(&str, &str)]) {
    let mut text = template.to_owned();
    for (blank, value) in values {
        text = text.replace(blank, value);
    }
    set_mode(&sandbox.write(Path::new(ROOT).join(script), text), 0o755);
}

fn template(sandbox: &Sandbox, jar: &str, folder: &str, name: &str) -> String {
    sandbox.run("unzip", args!["-p", toolbox(&format!("apps/{jar}.jar")), format!("{folder}/{name}")])
}

/// Each of the two jars has a resource named `which`, so that their order shows.
fn write_jars(folder: &Path) {
    Jar::default().fixture("Probe").entry("which", "z").save(folder.join("z.jar"));
    Jar::default().fixture("Hello").entry("which", "a").save(folder.join("a.jar"));
}

#[test]
#[ignore = "needs Debian's Gradle: run scripts/test"]
fn gradle_4_installs_a_distribution() {
    let sandbox = Sandbox::new();
    write_jars(&sandbox.path("project"));
    sandbox.write("project/settings.gradle", "rootProject.name = 'tool'");
    let build = "apply plugin: 'application'\n\
                 mainClassName = 'Probe'\n\
                 applicationDefaultJvmArgs = ['-Dfirst=a b', '-Xss2m']\n\
                 dependencies { runtime files('z.jar', 'a.jar') }\n\
                 installDist.destinationDir = file('../tool')\n";
    sandbox.write("project/build.gradle", build);
    let mut gradle = sandbox.command("gradle");
    gradle.env("JAVA_HOME", Jdk::linux(17).dir).env("GRADLE_OPTS", "-XX:TieredStopAtLevel=1");
    gradle.args(["--offline", "--no-daemon", "--project-dir=project", "installDist"]).run().ok();

    let pair = Pair::pack(&sandbox, &[]);
    assert_eq!(pair.assert_same(&[], &["resources", "which"]), "z\na\n");
    let variables = [("JAVA_OPTS", r#"-Da="b  $WORD" -cp lost"#), ("TOOL_OPTS", r"-Dc=d\ e"), ("WORD", "word")];
    assert!(pair.assert_same(&variables, &["options"]).ends_with("-Xss2m\n-Da=b word\n-Dc=d e\n"));
    pair.launcher().env("JAVA_OPTS", "-Da=$(id)").run().fails(1, "JAVA_OPTS: only a shell can work this out");

    let batch = understood(&sandbox, BATCH_FILE);
    assert_eq!(batch.class_path, ["lib/tool.jar", "lib/z.jar", "lib/a.jar"]);
    assert_eq!(batch.jvm_options, ["-Dfirst=a b", "-Xss2m"]);
    assert_edits_are_noticed(&sandbox, SCRIPT, &[("cd \"$SAVED\"", "#"), ("Probe", "Probe $EXTRA")]);
}

#[test]
#[ignore = "needs Gradle 9: run scripts/test"]
fn gradle_9s_own_script_is_read() {
    let sandbox = Sandbox::new();
    let original = |name: &str| fs::read_to_string(toolbox("conda/gradle/share/gradle-9.3.1/bin").join(name)).unwrap();
    let values = [("-javaagent:", "-Dagent="), ("gradle-gradle-cli-main-9.3.1", "probe"), ("GRADLE_", "TOOL_")];
    write_script(&sandbox, SCRIPT, &original("gradle"), &values);
    write_script(&sandbox, BATCH_FILE, &original("gradle.bat"), &values);
    Jar::with_main("Probe").save(sandbox.path("tool/lib/probe.jar"));

    let variables = [("JAVA_OPTS", r#"-Da="b  $HOME" -Dorg.gradle.appname=lost"#), ("TOOL_OPTS", r"-Xmx80m -Dc=d\ e")];
    let pair = Pair::pack(&sandbox, &[]);
    assert!(pair.assert_same(&variables, &["options"]).ends_with("-Xmx80m\n-Dc=d e\n-Dorg.gradle.appname=tool\n"));
    pair.assert_same(&[], &["args", "-J-Da", "", "a  b", "$HOME"]);
    let sealed = Pair::pack(&sandbox, &["--ignore-user-options"]);
    let mut launcher = sealed.launcher();
    launcher.envs(variables).args(["property", "a", "c", "org.gradle.appname"]).run().prints_only("null\nnull\ntool\n");

    assert_eq!(understood(&sandbox, BATCH_FILE).main, Main::Jar("lib/probe.jar".into()));
    let shell_edits = [
        ("MAX_FD=maximum", "MAX_FD=maximum\nexport A=1"),
        ("exec \"$JAVACMD\"", "cd \"$APP_HOME\"\nexec \"$JAVACMD\""),
        ("\nDEFAULT_JVM_OPTS=", "\nDEFAULT_JVM_OPTS=$HOME"),
        ("\nDEFAULT_JVM_OPTS=", "\nDEFAULT_JVM_OPTS=$(cat options)"),
        ("$TOOL_OPTS\" |", "$TOOL_OPTS -Da\" |"),
        ("-jar \"$APP_HOME", "-Da -jar \"$APP_HOME"),
        ("-jar \"$APP_HOME", "-jar \"$APP_HOME/.."),
    ];
    assert_edits_are_noticed(&sandbox, SCRIPT, &shell_edits);
    let batch_edits = [(":execute\r\n", ":execute\r\ncd %APP_HOME%\r\n"), ("\"-Xmx64m\"", "%MEMORY%")];
    assert_edits_are_noticed(&sandbox, BATCH_FILE, &batch_edits);
}

#[test]
#[ignore = "needs the appassembler plug-in: run scripts/test"]
fn appassemblers_scripts_are_read() {
    let sandbox = Sandbox::new();
    write_jars(&sandbox.path("tool/repo/org"));
    sandbox.write("tool/etc/which", "etc");
    sandbox.write("prefix/which", "prefix");
    let shell_values = [
        ("@LICENSE_HEADER@", "# A licence."),
        ("@ENV_SETUP@", r#"[ -f "$BASEDIR"/bin/setenv ] && . "$BASEDIR"/bin/setenv"#),
        ("@REPO@", "repo"),
        ("@CLASSPATH@", r#""$BASEDIR"/etc:"$REPO"/org/z.jar:"$REPO"/org/a.jar"#),
        ("@ENDORSED_DIR@", ""),
        ("@EXTRA_JVM_ARGUMENTS@", r#"-Xss2m "-Dfirst=a b""#),
        ("@APP_NAME@", "tool"),
        ("@MAINCLASS@", "Probe"),
        ("@APP_ARGUMENTS@", ""),
        ("@UNIX_BACKGROUND@", ""),
    ];
    let template = |name| template(&sandbox, "appassembler", APPASSEMBLER_TEMPLATES, name);
    write_script(&sandbox, SCRIPT, &template("unixBinTemplate"), &shell_values);
    let batch_values = [
        ("#LICENSE_HEADER#", "@REM A licence."),
        ("#ENV_SETUP#", ""),
        ("#JAVA_BINARY#", "java"),
        ("#REPO#", "repo"),
        ("#CLASSPATH#", r#""%BASEDIR%"\etc;"%REPO%"\org\z.jar"#),
        ("#ENDORSED_DIR#", "endorsed"),
        ("#EXTRA_JVM_ARGUMENTS#", ""),
        ("#APP_NAME#", "tool"),
        ("#MAINCLASS#", "Probe"),
        ("#APP_ARGUMENTS#", "args "),
    ];
    write_script(&sandbox, BATCH_FILE, &template("windowsBinTemplate"), &batch_values);

    let pair = Pair::pack(&sandbox, &[]);
    let variables = [("JAVA_OPTS", "-Xss3m  -Da='b'"), ("CLASSPATH_PREFIX", "prefix"), ("REPO", "unused")];
    assert_eq!(pair.assert_same(&variables, &["resources", "which"]), "prefix\netc\nz\na\n");
    assert!(pair.assert_same(&variables, &["options"]).starts_with("-Xss3m\n-Da='b'\n-Xss2m\n"));
    let with_own_pid = format!("echo $$; exec {} property app.pid", pair.launcher.display());
    let pids = sandbox.run_shell(&with_own_pid);
    assert_eq!(pids.lines().next(), pids.lines().nth(1));

    let batch = understood(&sandbox, BATCH_FILE);
    assert_eq!(batch.class_path, ["endorsed/*", "etc", "repo/org/z.jar"]);
    assert_eq!(batch.args, ["args"]);
    assert_edits_are_noticed(&sandbox, SCRIPT, &[("  \"$@\"", "  \"$@\" &"), ("&& . ", "&& cd ")]);

    sandbox.write(pair.app_home.join("bin/setenv"), "JAVA_OPTS=-Da");
    pair.launcher().arg("args").run().succeeds_saying("bin/setenv is not read");
    sandbox.write("tool/bin/setenv", "JAVA_OPTS=-Da");
    assert_eq!(start_script::read(&sandbox.path(ROOT), SCRIPT), None);
}

/// Writes a distribution with the script for `bash` or `ash`, and with an `application.ini`.
fn write_sbt_distribution(sandbox: &Sandbox, shell: &str) {
    write_jars(&sandbox.path("tool/lib"));
    sandbox.write("tool/conf/application.ini", "# -Dcomment\n-J-Xss2m\n-Dini=1 -Dsecond=2\n");
    let defines = "script_conf_file=\"${app_home}/../conf/application.ini\"\n\
                   app_classpath=\"$lib_dir/z.jar:$lib_dir/a.jar\"\n\
                   addJava \"-Dconfig=${app_home}/../conf/app.conf\"";
    let values = [
        ("${{app_mainclass}}", "'Probe'"),
        ("${{available_main_classes}}", "Available main classes:\n\tProbe\n\tHello"),
        ("${{template_declares}}", defines),
    ];
    let template = template(sandbox, "sbt-native-packager", SBT_TEMPLATES, &format!("{shell}-template"));
    write_script(sandbox, SCRIPT, &template, &values);
}

#[test]
#[ignore = "needs sbt's native packager: run scripts/test"]
fn sbts_scripts_take_their_own_arguments_and_read_their_file() {
    for shell in ["bash", "ash"] {
        let sandbox = Sandbox::new();
        write_sbt_distribution(&sandbox, shell);
        let pair = Pair::pack(&sandbox, &[]);
        let variables = [("JAVA_OPTS", "-Xss3m -Da='b'")];
        pair.assert_same(&variables, &["-Dini=3", "options", "-J-Xmx80m", "-XX:+UseSerialGC"]);
        assert_eq!(pair.assert_same(&[], &["args", "-Da", "a  b", "--", "-Db", "--"]), "a  b\n-Db\n--\n");
        assert_eq!(pair.assert_same(&[], &["-main", "Hello"]), "Hello, world!\n");

        for root in [sandbox.path(ROOT), pair.app_home.clone()] {
            sandbox.write(root.join("conf/application.ini"), "-Dini=edited\r\n");
        }
        assert_eq!(pair.assert_same(&[], &["property", "ini", "second"]), "edited\nnull\n");
        assert!(pair.launcher().arg("-help").run().stdout.starts_with("Usage: tool [options]"));
        pair.launcher().args(["-java-home", "jdk"]).run().fails(1, "the app has its own Java");
        pair.launcher().arg("-main").run().fails(1, "`-main` needs a value after it");
        let edits = [("addJava \"-Dconfig", "export A=1\naddJava \"-Dconfig"), ("-Dconfig=", "-Dconfig=$HOME")];
        assert_edits_are_noticed(&sandbox, SCRIPT, &edits);
    }
}

#[test]
#[ignore = "needs sbt's native packager: run scripts/test"]
fn sbts_forwarders_and_batch_files_are_read() {
    let sandbox = Sandbox::new();
    write_sbt_distribution(&sandbox, "bash");
    let template = |name| template(&sandbox, "sbt-native-packager", SBT_TEMPLATES, name);
    let values = [("${{startScript}}", "tool"), ("${{qualifiedClassName}}", "Hello")];
    write_script(&sandbox, "bin/hello", &template("bash-forwarder-template"), &values);
    let forwarded = JavaCommand { main: Main::Class("Hello".into()), ..understood(&sandbox, SCRIPT) };
    assert_eq!(understood(&sandbox, "bin/hello"), forwarded);

    let defines = "set \"APP_CLASSPATH=%APP_LIB_DIR%\\z.jar;%APP_LIB_DIR%\\..\\conf\"\n\
                   set \"APP_MAIN_CLASS=Probe\"\n\
                   set \"SCRIPT_CONF_FILE=%APP_HOME%\\conf\\application.ini\"\n\
                   call :add_java \"-Dconfig=%APP_HOME%\\conf\"";
    let values = [("@@APP_NAME@@", "my-tool"), ("@@APP_ENV_NAME@@", "MY_TOOL"), ("@@APP_DEFINES@@", defines)];
    write_script(&sandbox, BATCH_FILE, &template("bat-template"), &values);
    let batch = understood(&sandbox, BATCH_FILE);
    assert_eq!(batch.class_path, ["lib/z.jar", "conf"]);
    assert_eq!(batch.jvm_options, [r"-Dconfig=${APPHOME}\conf", "-Xss2m", "-Dini=1", "-Dsecond=2"]);
    assert_eq!(batch.habits.option_variables, ["MY_TOOL_OPTS"]);

    sandbox.write("tool/conf/application.ini", "-main Hello");
    assert_eq!(start_script::read(&sandbox.path(ROOT), "bin/hello"), None);
}
