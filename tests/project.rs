//! `rpack.toml`, and finding the app in a folder.

use crate::support::{Jar, Runnable, Sandbox};

#[test]
fn the_project_file_holds_the_options_and_the_command_line_wins() {
    let sandbox = Sandbox::new();
    Jar::with_main("Probe").save(sandbox.path("project/target/probe-2.0-all.jar"));
    sandbox.write("project/data.txt", "data");
    let host = std::env::consts::OS;
    let file = format!(
        "\u{feff}jar = 'target/*-all.jar'\r\nname = 'tool'\r\ninclude = 'data.txt'\r\njvm-option = ['-Da=file']\r\narg = 'property'\r\n\
         [[add-launcher]]\r\nname = 'second'\r\nmain-method = 'other'\r\narg = ['args']\r\n\
         [target.{host}]\r\njvm-option = '-Db=target'\r\n[target.linux-arm64]\r\njvm-option = '-Db=other'"
    );
    sandbox.write("project/rpack.toml", file);

    sandbox.rpack().current_dir(sandbox.path("project")).run().ok();
    assert_eq!(
        sandbox.command(sandbox.path("project/dist/tool/tool")).args(["a", "b", "rpack.app.version"]).run().ok(),
        "file\ntarget\n2.0\n"
    );
    assert_eq!(sandbox.command(sandbox.path("project/dist/tool/second")).arg("x").run().ok(), "other\nx\n");

    let packed = sandbox.pack(["project/rpack.toml", "--jvm-option", "-Da=flag", "--name", "renamed"]);
    assert_eq!(
        (&packed.path, sandbox.read(packed.path.join("lib/data.txt"))),
        (&sandbox.path("project/dist/renamed"), "data".into())
    );
    assert_eq!(sandbox.command(packed.launcher).args(["a", "b"]).run().ok(), "flag\ntarget\n");
}

#[test]
fn a_mistake_in_the_project_file_is_shown_with_its_line() {
    let sandbox = Sandbox::new();
    let files = [
        "jar = 'a.jar'\n\njvm_options = ['-Xmx1g']",
        "version = '1.0'",
        "app-version = 1.10",
        "format = ['zip', 'dmg']",
        "gui = 'yes'",
        "jar = \"target\\app.jar\"",
        "[target.windows]\nicons = 'a.png'",
        "[target.win]\ngui = true",
        "[target.linux]\nname = 'other'",
        "target = ['linux-x64']\n[target.linux]\ngui = true",
        "jar = 'target/*.jar'",
    ];
    let describe = |text: &&str| {
        sandbox.write("rpack.toml", text);
        format!("{}\n", sandbox.rpack().run().stderr)
    };
    sandbox.assert_snapshot("project_file_mistakes", &files.iter().map(describe).collect::<String>());
}

#[test]
fn init_writes_a_file_that_packs_the_project() {
    let sandbox = Sandbox::new();
    for name in ["shop-1.0.jar", "original-shop-1.0.jar", "shop-1.0-sources.jar"] {
        Jar::with_main("Hello").save(sandbox.path("target").join(name));
    }
    sandbox.try_pack(["init"]).ok();
    sandbox.assert_snapshot("starter_project_file", &sandbox.read("rpack.toml"));
    assert_eq!(sandbox.command(sandbox.pack([""; 0]).launcher).run().ok(), "Hello, world!\n");
    sandbox.try_pack(["init"]).fails(1, "there is a rpack.toml here already");
}

#[test]
fn the_app_is_found_in_a_folder() {
    let sandbox = Sandbox::new();
    let which = |text: &str| Jar::default().entry("which", text);
    let found = |folder: &str| sandbox.command(sandbox.pack([folder]).launcher).args(["resources", "which"]).run().ok();

    which("thin")
        .attribute("Main-Class", "Probe")
        .fixture("Probe")
        .save(sandbox.path("gradle/app/build/libs/app-1.0.jar"));
    which("fat")
        .attribute("Main-Class", "Probe")
        .fixture("Probe")
        .save(sandbox.path("gradle/app/build/libs/app-1.0-all.jar"));
    assert_eq!(found("gradle"), "fat\n");

    which("own").fixture("Probe").save(sandbox.path("unpacked/lib/core-1.0.jar"));
    which("library").attribute("Main-Class", "Hello").fixture("Hello").save(sandbox.path("unpacked/lib/library.jar"));
    let classes = sandbox.compile(
        crate::support::Jdk::newest(),
        &["--release", "8", "-cp", "unpacked/lib/core-1.0.jar"],
        &[("Start.java", "class Start extends Probe {}")],
    );
    which("start").folder(&classes).save(sandbox.path("unpacked/lib/unpacked-1.0.jar"));
    sandbox.try_pack(["unpacked", "--main-class", "Start"]).fails(0, "found the app in");
    assert_eq!(
        sandbox.command(sandbox.path("dist/unpacked/unpacked")).args(["resources", "which"]).run().ok(),
        "start\nown\nlibrary\n"
    );

    ["a.jar", "b.jar"]
        .iter()
        .for_each(|name| drop(Jar::with_main("Hello").save(sandbox.path("two/target").join(name))));
    sandbox.try_pack(["two"]).fails(1, "two holds several apps:");
    sandbox.write("unbuilt/pom.xml", "");
    sandbox.try_pack(["unbuilt"]).fails(1, "mvn package");
}
