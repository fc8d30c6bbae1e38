//! Swing and JavaFX apps open their windows on a virtual display.

use crate::support::background::Background;
use crate::support::display::Xvfb;
use crate::support::real_apps::SWING_SET;
use crate::support::{Jar, Jdk, Runnable, Sandbox, args, write_icon};

const JAVAFX: &str = "/usr/share/openjfx/lib";
const COPY_JAVAFX_NATIVES: &str = "mkdir natives && cp /usr/lib/*/jni/lib{glass,prism,javafx_font}*.so natives";

#[test]
#[ignore = "needs Xvfb: run scripts/test"]
fn swing_and_the_splash_screen_show() {
    let sandbox = Sandbox::new();
    let screen = Xvfb::start();
    write_icon(&sandbox.path("splash.png"));
    let jar = Jar::with_main("Window")
        .attribute("SplashScreen-Image", "images/splash.png")
        .entry("images/splash.png", sandbox.read_bytes("splash.png"))
        .save(sandbox.path("app.jar"));
    for jdk in Jdk::since(8) {
        let packed = sandbox.pack(args![jar, "--jdk", jdk.dir]);
        // The app prints the splash's width, and the scheme of its URL.
        for (options, splash) in
            [("", "300 jar"), ("-splash:splash.png", "300 file"), ("-splash:missing.png", "no splash")]
        {
            let mut app = Background::start(
                sandbox.command(&packed.launcher).env("DISPLAY", &screen.display).env("APP_OPTS", options),
            );
            assert_eq!(app.line(), splash);
        }
    }

    let packed = sandbox.pack([SWING_SET, "--gui", "--icon", "splash.png"]);
    let _app = Background::start(sandbox.command(&packed.launcher).env("DISPLAY", &screen.display));
    screen.wait_for_window("SwingSet");
    sandbox.run("desktop-file-validate", [packed.path.join("share/applications/swingset2.desktop")]);
    assert_eq!(image::open(packed.path.join("share/icons/hicolor/48x48/apps/swingset2.png")).unwrap().width(), 48);
}

#[test]
#[ignore = "needs Xvfb and OpenJFX: run scripts/test"]
fn javafx_starts_from_jars_or_jmods_with_no_main() {
    let sandbox = Sandbox::new();
    let screen = Xvfb::start();
    let jdk = Jdk::linux(17);
    let source = r#"
        public class Fx extends javafx.application.Application {
            public void start(javafx.stage.Stage stage) {
                stage.setTitle(getParameters().getRaw().get(0));
                stage.setScene(new javafx.scene.Scene(new javafx.scene.control.Label("text"), 200, 100));
                stage.show();
                System.out.println("shown");
            }
        }"#;
    let classes = sandbox.compile(&jdk, &["-cp", &format!("{JAVAFX}/*")], &[("Fx.java", source)]);
    let jar = Jar::of_classes("Fx", &classes).save(sandbox.path("fx.jar"));
    sandbox.try_pack(args![jar, "--jdk", jdk.dir]).fails(1, "neither the app nor the JDK has JavaFX");

    sandbox.run_shell(COPY_JAVAFX_NATIVES);
    std::fs::create_dir(sandbox.path("jmods")).unwrap();
    for module in ["javafx.base", "javafx.graphics", "javafx.controls"] {
        let mut jmod = sandbox.jdk_tool(&jdk, "jmod");
        jmod.args(["create", "--class-path", &format!("{JAVAFX}/{module}.jar")]);
        if module == "javafx.graphics" {
            jmod.args(["--libs", "natives"]);
        }
        jmod.arg(format!("jmods/{module}.jmod")).run().ok();
    }
    let on_class_path = format!("{JAVAFX}/*");
    let ways = [
        ["--module-path", JAVAFX, "--include", "natives=lib"],
        ["--class-path", &on_class_path, "--include", "natives=lib"],
        ["--module-path", "jmods", "--name", "fx"],
    ];
    for (number, way) in ways.into_iter().enumerate() {
        let packed = sandbox.pack(args![jar, "--jdk", jdk.dir, way]);
        let mut app = Background::start(
            sandbox.command(packed.launcher).env("DISPLAY", &screen.display).arg(format!("Fx{number}")),
        );
        assert_eq!(app.line(), "shown");
        screen.wait_for_window(&format!("Fx{number}"));
    }
    let for_windows = sandbox.try_pack(args![jar, "--jdk", Jdk::named("windows-x64", 21).dir, "--module-path", JAVAFX]);
    for_windows.fails(1, "JavaFX has no native libraries for windows-x64");
}

const WAYS_TO_OPEN_A_WINDOW: &str = r#"
    package a.b;
    public class Fx extends Base {
        public static void main(String[] args) { launch(args); }
    }
    abstract class Base extends javafx.application.Application {
        public void start(javafx.stage.Stage stage) {
            stage.setTitle(getParameters().getRaw().get(0));
            stage.setScene(new javafx.scene.Scene(new javafx.scene.Group(), 200, 100));
            stage.show();
        }
    }
    class Launches {
        public static void main(String[] args) { Base.launch(Fx.class, args); }
    }
    class Reflects {
        public static void main(String[] args) throws Exception {
            Class.forName("a.b.Fx").getMethod("main", String[].class).invoke(null, (Object) args);
        }
    }
    class Awt {
        public static void main(String[] args) {
            java.awt.Frame frame = new java.awt.Frame(args[0]);
            frame.setSize(200, 100);
            frame.setVisible(true);
        }
    }"#;

#[test]
#[ignore = "needs Xvfb and OpenJFX: run scripts/test"]
fn the_menu_entry_names_the_class_of_the_apps_windows() {
    let sandbox = Sandbox::new();
    let screen = Xvfb::start();
    let jdk = Jdk::linux(17);
    let class_path = format!("{JAVAFX}/*");
    let classes = sandbox.compile(&jdk, &["-cp", &class_path], &[("Fx.java", WAYS_TO_OPEN_A_WINDOW)]);
    Jar::of_classes("a.b.Fx", &classes).save(sandbox.path("fx.jar"));
    sandbox.run_shell(COPY_JAVAFX_NATIVES);
    let mut options = args!["fx.jar", "--jdk", jdk.dir, "--gui", "--identifier", "id"];
    options.extend(args!["--class-path", class_path, "--include", "natives=lib"]);
    for launcher in ["launches=a.b.Launches,gui", "reflects=a.b.Reflects,gui", "awt=a.b.Awt,gui"] {
        options.extend(args!["--add-launcher", launcher]);
    }
    let app = sandbox.pack(options).path;

    for (launcher, entry) in [("fx", "id"), ("launches", "id.launches"), ("reflects", "id.reflects"), ("awt", "id.awt")]
    {
        let title = format!("window of {launcher}");
        let _app = Background::start(sandbox.command(app.join(launcher)).env("DISPLAY", &screen.display).arg(&title));
        screen.wait_for_window(&title);
        let entry = sandbox.read(app.join(format!("share/applications/{entry}.desktop")));
        let class = entry.lines().find_map(|line| line.strip_prefix("StartupWMClass=")).unwrap();
        let pattern = format!("^{}$", class.replace('.', "\\."));
        let mut search = sandbox.command("xdotool");
        search.env("DISPLAY", &screen.display).args(["search", "--onlyvisible", "--class", &pattern, "getwindowname"]);
        assert_eq!(search.run().stdout.trim(), title, "{class}");
    }
}
