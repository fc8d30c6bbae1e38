//! Apps that find their other files from their jar's place, and apps that could not start.

use crate::support::{Jar, Jdk, Runnable, Sandbox};

/// This app prints the file `modes/mode.txt`, which it looks for beside its own jar.
const FINDER: &str = r#"
    public class Finder {
        public static void main(String[] args) throws Exception {
            java.io.File jar = new java.io.File(Finder.class.getProtectionDomain().getCodeSource().getLocation().toURI());
            System.out.write(java.nio.file.Files.readAllBytes(new java.io.File(jar.getParent(), "modes/mode.txt").toPath()));
            System.out.flush();
        }
    }"#;

#[test]
fn folders_beside_a_jar_are_named_and_ship_with_its_folder() {
    let sandbox = Sandbox::new();
    let classes = sandbox.compile(Jdk::newest(), &["--release", "8"], &[("Finder.java", FINDER)]);
    Jar::of_classes("Finder", &classes).save(sandbox.path("editor/editor-3.1.jar"));
    sandbox.write("editor/modes/mode.txt", "found");
    sandbox.write("editor/photos/cat.txt", "");
    Jar::default().entry("a", "a").save(sandbox.path("editor/plugins/extra.jar"));

    let alone = sandbox.try_pack(["inspect", "editor/editor-3.1.jar"]);
    alone.succeeds_saying("but they do not ship: modes, plugins\n`rpack editor` ships that whole folder");
    assert_eq!(sandbox.command(sandbox.pack(["editor"]).launcher).run().ok(), "found");
}

#[test]
fn layers_are_put_together_again() {
    let sandbox = Sandbox::new();
    let app = Jar::with_main("Probe").attribute("Class-Path", "libs/library.jar resources/");
    app.attribute("Implementation-Title", "shop").save(sandbox.path("layers/app/application.jar"));
    Jar::default().entry("which", "library").save(sandbox.path("layers/libs/library.jar"));
    sandbox.write("layers/resources/which", "resource");
    let packed = sandbox.pack(["layers"]);
    assert!(packed.path.ends_with("shop"));
    assert_eq!(sandbox.run(packed.launcher, ["resources", "which"]), "library\nresource\n");
}

#[test]
fn a_main_class_that_cannot_be_loaded_is_refused() {
    let sandbox = Sandbox::new();
    let main = "public static void main(String[] args)";
    let sources = [
        ("Gone.java", "public class Gone extends RuntimeException {}".to_owned()),
        ("Face.java", "public interface Face {}".to_owned()),
        ("Base.java", "public class Base implements Face {}".to_owned()),
        ("Inherits.java", format!("public class Inherits extends Base {{ {main} {{}} }}")),
        (
            "Catches.java",
            format!("public class Catches {{ {main} {{ try {{ args.clone(); }} catch (Gone e) {{}} }} }}"),
        ),
        ("Takes.java", format!("public class Takes {{ public void take(Gone gone) {{}} {main} {{}} }}")),
        ("Spares.java", format!("public class Spares {{ Gone spare(Gone gone) {{ return gone; }} {main} {{}} }}")),
    ];
    let sources: Vec<_> = sources.iter().map(|(name, text)| (*name, text.as_str())).collect();
    let classes = sandbox.compile(Jdk::newest(), &["--release", "8"], &sources);
    for missing in ["Gone.class", "Face.class"] {
        std::fs::remove_file(classes.join(missing)).unwrap();
    }

    for (class, problem) in [
        ("Inherits", Some("Base needs Face, which is in no jar")),
        ("Catches", Some("Catches needs Gone, which is in no jar")),
        ("Takes", Some("Takes needs Gone, which is in no jar")),
        ("Spares", None),
    ] {
        Jar::of_classes(class, &classes).save(sandbox.path("app.jar"));
        let under_java = sandbox.command(Jdk::newest().tool("java")).args(["-jar", "app.jar"]).run();
        let inspected = sandbox.try_pack(["inspect", "app.jar"]);
        match problem {
            Some(problem) => {
                under_java.fails(1, "NoClassDefFoundError");
                inspected.fails(1, problem);
            }
            None => {
                under_java.ok();
                inspected.ok();
            }
        }
    }
}
