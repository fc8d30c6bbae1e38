//! Tells the user of modules that the app needs and that the JDK lacks, as a trimmed JDK may.

use anyhow::Result;

use super::choice::{FULL_JDK_HINT, Selection};
use crate::app::{ADD_JAVAFX_HINT, EntryPoint};
use crate::error::fail;
use crate::jdk::Jdk;
use crate::ui;

/// From this release on `jdk.crypto.ec` is empty, since `java.base` has the elliptic curves.
const FIRST_JAVA_WITH_CURVES_IN_BASE: u32 = 22;

/// Fails if a main class uses one of the `lacking` modules, and otherwise warns of them.
pub fn report(lacking: &Selection, jdk: &Jdk, entry_points: &[EntryPoint]) -> Result<()> {
    for entry_point in entry_points {
        check_main_class(entry_point, lacking, jdk)?;
    }
    let mut lines = String::new();
    for (module, reason) in lacking {
        if !may_be_absent(module, jdk) {
            lines += &format!("\n  {module} ({reason})");
        }
    }
    if !lines.is_empty() {
        ui::warn(format_args!(
            "the JDK in {} lacks modules that the app may need:{lines}",
            jdk.java_home.path.display()
        ));
    }
    Ok(())
}

fn check_main_class(entry_point: &EntryPoint, lacking: &Selection, jdk: &Jdk) -> Result<()> {
    for class in &entry_point.jdk_classes {
        if let Some(module) = usual_module(class)
            && lacking.contains_key(module)
        {
            let hint = if module.starts_with("javafx.") { ADD_JAVAFX_HINT } else { FULL_JDK_HINT };
            fail!("the main class {} uses {}, of the module {module}, which the JDK in {} lacks",
                  entry_point.class, class.replace('/', "."), jdk.java_home.path.display();
                  "{hint}");
        }
    }
    Ok(())
}

/// Whether the JDK is no worse than a full one of its kind for lacking this module.
fn may_be_absent(module: &str, jdk: &Jdk) -> bool {
    let is_obsolete = module == "jdk.crypto.ec" && jdk.feature() >= FIRST_JAVA_WITH_CURVES_IN_BASE;
    is_obsolete || NOT_IN_EVERY_JDK.contains(&module)
}

/// Returns the module that has this class in a full JDK. A JDK that lacks the module cannot say that itself.
pub fn usual_module(class: &str) -> Option<&'static str> {
    USUAL_MODULES.iter().find(|(start, _)| class.starts_with(start)).map(|(_, module)| *module)
}

/// Even a full JDK lacks these modules in some versions or on some platforms.
const NOT_IN_EVERY_JDK: &[&str] = &[
    "jdk.crypto.mscapi",
    "jdk.graal.compiler",
    "jdk.internal.le",
    "jdk.internal.md",
    "jdk.internal.vm.ci",
    "jdk.internal.vm.compiler",
    "jdk.internal.vm.compiler.management",
    "jdk.jpackage",
    "jdk.random",
    "jdk.scripting.nashorn",
];

/// Each row has the start of a class's name, and the module that a full JDK has such a class in. The first match
/// counts.
const USUAL_MODULES: &[(&str, &str)] = &[
    ("com/sun/jdi/", "jdk.jdi"),
    ("com/sun/management/", "jdk.management"),
    ("com/sun/net/httpserver/", "jdk.httpserver"),
    ("com/sun/nio/sctp/", "jdk.sctp"),
    ("com/sun/security/auth/", "jdk.security.auth"),
    ("com/sun/security/jgss/", "jdk.security.jgss"),
    ("com/sun/source/", "jdk.compiler"),
    ("com/sun/tools/attach/", "jdk.attach"),
    ("com/sun/tools/javac/", "jdk.compiler"),
    ("java/awt/datatransfer/", "java.datatransfer"),
    ("java/awt/", "java.desktop"),
    ("java/beans/", "java.desktop"),
    ("java/lang/instrument/", "java.instrument"),
    ("java/lang/management/", "java.management"),
    ("java/net/http/", "java.net.http"),
    ("java/rmi/", "java.rmi"),
    ("java/sql/", "java.sql"),
    ("java/util/logging/", "java.logging"),
    ("java/util/prefs/", "java.prefs"),
    ("javafx/application/", "javafx.graphics"),
    ("javax/accessibility/", "java.desktop"),
    ("javax/annotation/processing/", "java.compiler"),
    ("javax/imageio/", "java.desktop"),
    ("javax/lang/model/", "java.compiler"),
    ("javax/management/remote/rmi/", "java.management.rmi"),
    ("javax/management/", "java.management"),
    ("javax/naming/", "java.naming"),
    ("javax/print/", "java.desktop"),
    ("javax/script/", "java.scripting"),
    ("javax/security/auth/kerberos/", "java.security.jgss"),
    ("javax/security/sasl/", "java.security.sasl"),
    ("javax/smartcardio/", "java.smartcardio"),
    ("javax/sound/", "java.desktop"),
    ("javax/sql/rowset/", "java.sql.rowset"),
    ("javax/sql/", "java.sql"),
    ("javax/swing/", "java.desktop"),
    ("javax/tools/", "java.compiler"),
    ("javax/transaction/xa/", "java.transaction.xa"),
    ("javax/xml/crypto/", "java.xml.crypto"),
    ("javax/xml/datatype/", "java.xml"),
    ("javax/xml/namespace/", "java.xml"),
    ("javax/xml/parsers/", "java.xml"),
    ("javax/xml/stream/", "java.xml"),
    ("javax/xml/transform/", "java.xml"),
    ("javax/xml/validation/", "java.xml"),
    ("javax/xml/xpath/", "java.xml"),
    ("jdk/dynalink/", "jdk.dynalink"),
    ("jdk/javadoc/", "jdk.javadoc"),
    ("jdk/jfr/", "jdk.jfr"),
    ("jdk/jshell/", "jdk.jshell"),
    ("jdk/net/", "jdk.net"),
    ("jdk/security/jarsigner/", "jdk.jartool"),
    ("org/ietf/jgss/", "java.security.jgss"),
    ("org/w3c/dom/", "java.xml"),
    ("org/xml/sax/", "java.xml"),
    ("sun/misc/Signal", "jdk.unsupported"),
    ("sun/misc/Unsafe", "jdk.unsupported"),
];
