//! An app gets the right modules, with no flags.

mod bytecode;
mod call_graph;
mod dead_ends;
mod download_sizes;
mod outside_tools;
mod reasons;
mod rule_table;

use self::reasons::reasons;
use crate::support::{Jar, Jdk, Runnable, Sandbox, args};

/// These are main classes in `fixtures/Features.java`.
const FEATURES: [&str; 17] = [
    "Printf",
    "Dates",
    "Statistics",
    "Summarizing",
    "ImageContent",
    "Ebcdic",
    "Decode",
    "ZipFileSystem",
    "ByReflection",
    "BySignature",
    "ByAnnotation",
    "EllipticKeys",
    "Providers",
    "Beans",
    "Naming",
    "Compiler",
    "Scripts",
];

fn assert_as_on_full_jdk(sandbox: &Sandbox, jdk: &Jdk, jar: Jar) {
    let jar = jar.entry("image.png", b"\x89PNG\r\n\x1a\n").save(sandbox.path("app.jar"));
    let german = "-Duser.language=de -Duser.country=DE";
    let packed = sandbox.pack(args![jar, "--jdk", jdk.dir]);
    let expected = sandbox.command(jdk.tool("java")).args(german.split(' ')).arg("-jar").arg(jar).run();
    assert_eq!(expected.status, 0, "{expected:#?}");
    assert_eq!(sandbox.command(packed.launcher).env("APP_OPTS", german).run(), expected);
}

#[test]
fn ordinary_features_work_as_on_the_full_jdk() {
    let sandbox = Sandbox::new();
    for jdk in Jdk::since(11) {
        for feature in FEATURES {
            println!("{feature}");
            assert_as_on_full_jdk(&sandbox, jdk, Jar::with_main(feature));
        }
    }
}

#[test]
fn newer_features_work_as_on_the_full_jdk() {
    let sandbox = Sandbox::new();
    let statements = [
        "System.out.println(java.util.random.RandomGenerator.getDefault().getClass().getSimpleName())",
        "System.out.println(System.getLogger(\"a\").getClass())",
        "System.out.println(java.util.spi.ToolProvider.findFirst(\"jar\").isPresent())",
        "System.out.println(java.nio.channels.SocketChannel.open().supportedOptions().size())",
    ];
    for statement in statements {
        let source = format!("class A {{ public static void main(String[] a) throws Exception {{ {statement}; }} }}");
        let classes = sandbox.compile(Jdk::newest(), &["--release", "17"], &[("A.java", &source)]);
        for jdk in Jdk::since(17) {
            assert_as_on_full_jdk(&sandbox, jdk, Jar::of_classes("A", &classes));
        }
    }
}

#[test]
fn every_way_of_naming_a_module_counts() {
    let sandbox = Sandbox::new();
    let hello = || Jar::with_main("Hello");
    // This leaves out the modules for outside tools, which would hide some of the cases.
    let reasons = |jar, options: &[&str]| reasons(&sandbox, jar, &[options, &["--ignore-user-options"]].concat());
    assert_eq!(reasons(hello(), &[]).into_keys().collect::<Vec<_>>(), ["java.base"]);

    let naming = Jar::default().fixture("Naming").bytes();
    let versioned = |release: u32| {
        hello()
            .attribute("Multi-Release", "true")
            .entry(&format!("META-INF/versions/{release}/Naming.class"), Jar::class_bytes("Naming"))
    };
    // Each case has the jar, the options, the module that they bring, and a part of its reason.
    let cases: [(Jar, &[&str], &str, &str); 11] = [
        (hello().entry("META-INF/services/java.sql.Driver", "my.Driver\n"), &[], "java.sql", "names java.sql.Driver"),
        (
            hello().entry("BOOT-INF/lib/inner.jar", naming.clone()),
            &[],
            "java.naming",
            "app.jar!/BOOT-INF/lib/inner.jar names",
        ),
        (hello().entry("WEB-INF/lib/inner.jar", naming), &[], "java.naming", "app.jar!/WEB-INF/lib/inner.jar names"),
        (versioned(11), &[], "java.naming", "names javax.naming"),
        (hello().attribute("Launcher-Agent-Class", "Hello"), &[], "java.instrument", "-javaagent:Hello"),
        (hello().attribute("Add-Opens", "java.rmi/java.rmi"), &[], "java.rmi", "java.rmi/java.rmi"),
        (hello(), &["--jvm-option", "-agentlib:jdwp=transport=dt_socket"], "jdk.jdwp.agent", "-agentlib:jdwp"),
        (
            hello(),
            &["--jvm-option", "--add-modules", "--jvm-option", "jdk.httpserver"],
            "jdk.httpserver",
            "--add-modules=jdk.httpserver",
        ),
        (hello().entry("META-INF/services/javax.script.ScriptEngineFactory", "my.Engine"), &[], "java.se", "scripts"),
        (Jar::with_main("ReadsAJdk"), &[], "java.se", "compiles"),
        (Jar::with_main("Window"), &[], "jdk.accessibility", "screen readers"),
    ];
    for (jar, options, module, reason) in cases {
        let reasons = reasons(jar, options);
        assert!(reasons.get(module).is_some_and(|given| given.contains(reason)), "{module}: {reasons:#?}");
    }
    assert!(!reasons(versioned(99), &[]).contains_key("java.naming"));
    assert!(!reasons(Jar::with_main("OwnContent"), &[]).contains_key("java.desktop"));
}

#[test]
fn options_in_files_count_like_those_given_directly() {
    let sandbox = Sandbox::new();
    sandbox.write("modules.args", "# A comment.\n--add-modules\n  \"java.prefs\" # --add-modules=java.desktop\n");
    sandbox.write("vm.txt", "-Xmx64m '--add-opens=java.prefs/java.util.prefs=ALL-UNNAMED'\n");
    sandbox.write("nested.args", "-XX:VMOptionsFile=vm.txt @nested.args");
    sandbox.write("flags.txt", "# A comment.\n+UnlockDiagnosticVMOptions\nStartFlightRecording=duration=1s\n");
    sandbox.write("app.vmoptions", "# A comment.\n@${APPHOME}/conf/modules.args\n");
    let absolute = format!("@{}", sandbox.path("modules.args").display());
    let cases: [(&[&str], &str); 8] = [
        (&["--jvm-option", "@modules.args"], "java.prefs"),
        (&["--jvm-option", &absolute], "java.prefs"),
        (&["--jvm-option", "@${APPHOME}/conf/renamed", "--include", "modules.args=conf/renamed"], "java.prefs"),
        (&["--jvm-option", "@conf/renamed", "--include", "modules.args=conf/renamed"], "java.prefs"),
        (&["--jvm-option", "-XX:VMOptionsFile=${APPHOME}/lib/vm.txt", "--include", "vm.txt"], "java.prefs"),
        (&["--jvm-option", "@nested.args"], "java.prefs"),
        (&["--jvm-option", "-XX:Flags=flags.txt"], "jdk.jfr"),
        (&["--include", "app.vmoptions=./", "--include", "modules.args=conf/"], "java.prefs"),
    ];
    for (options, module) in cases {
        let reasons = reasons(&sandbox, Jar::with_main("Hello"), options);
        assert!(reasons.get(module).is_some_and(|reason| reason.contains("the option")), "{options:?}: {reasons:#?}");
        assert!(!reasons.contains_key("java.desktop"));
    }

    let packed = sandbox.pack(["app.jar", "--jvm-option", "@${APPHOME}/lib/modules.args", "--include", "modules.args"]);
    sandbox.assert_says_hello(packed.launcher);
    let missing = sandbox.rpack().args(["inspect", "app.jar", "--jvm-option", "@${APPHOME}/none"]).run();
    assert!(missing.status == 0, "{missing:#?}");
    assert!(missing.stderr.contains("neither in the app nor on this machine"), "{missing:#?}");
}

#[test]
fn the_user_can_add_and_drop_modules() {
    let sandbox = Sandbox::new();
    let chosen = reasons(
        &sandbox,
        Jar::with_main("Printf"),
        &["--exclude-modules", "jdk.localedata", "--add-modules", "java.rmi"],
    );
    assert!(!chosen.contains_key("jdk.localedata"));
    assert_eq!(chosen["java.logging"], "java.rmi requires it");
    sandbox
        .try_pack(["app.jar", "--add-modules", "java.sql", "--exclude-modules", "java.xml"])
        .fails(1, "java.xml cannot be excluded: java.sql requires it");
    sandbox.try_pack(["app.jar", "--add-modules", "java.sq"]).fails(1, "did you mean java.sql?");
}

#[test]
fn chosen_locales_keep_their_parents_and_no_others() {
    let sandbox = Sandbox::new();
    let jar = Jar::with_main("Dates").save(sandbox.path("dates.jar"));
    for jdk in Jdk::since(11) {
        let expected = sandbox.run(jdk.tool("java"), args!["-jar", jar]);
        let run_with = |locales: &str| {
            sandbox.command(sandbox.pack(args![jar, "--jdk", jdk.dir, "--locales", locales]).launcher).run().ok()
        };
        assert_eq!(run_with("de,fr-FR,pt_AO,en-GB"), expected);
        let without_french = run_with("en,de");
        assert!(without_french.starts_with("Mittwoch"), "{without_french}");
        assert!(!without_french.contains("mercredi"), "{without_french}");
    }
    sandbox.try_pack(args![jar, "--locales", "german"]).fails(1, "no data for the locale `german`");
}

#[test]
fn a_modular_app_runs_with_plain_and_automatic_modules() {
    let sandbox = Sandbox::new();
    let library = sandbox.compile(
        Jdk::newest(),
        &["--release", "11"],
        &[("Lib.java", "package lib; public class Lib { public static int one() { return 1; } }")],
    );
    Jar::default().folder(&library).save(sandbox.path("mods/my-lib-1.0.jar"));
    let main = "package app; public class Main { public static void main(String[] a) { \
        System.out.println(Main.class.getModule() + \" \" + lib.Lib.one()); } }";
    let sources =
        [("module-info.java", "module my.app { requires my.lib; requires java.prefs; }"), ("app/Main.java", main)];
    let classes = sandbox.compile(Jdk::newest(), &["--release", "11", "-p", "mods"], &sources);
    Jar::of_classes("app.Main", &classes).save(sandbox.path("mods/app.jar"));

    for jdk in Jdk::since(11) {
        let packed = sandbox.pack(args!["--module-path", "mods", "--module", "my.app", "--jdk", jdk.dir]);
        assert!(packed.has("java.prefs"));
        assert_eq!(sandbox.command(packed.launcher).run().ok(), "module my.app 1\n");
    }
    // On the class path, the same descriptor is only a stray file.
    let packed = sandbox.pack(["mods/app.jar", "--module-path", "mods/my-lib-1.0.jar", "-o", "plain"]);
    assert!(!packed.has("java.prefs"));
    assert!(sandbox.command(packed.launcher).run().ok().starts_with("unnamed module"));
}
