//! Lists the window toolkits that bring native code, since an app that starts one cannot do without that code.

pub struct Toolkit {
    pub name: &'static str,
    /// The names of its classes begin with one of these.
    pub packages: &'static [&'static str],
    /// An app starts it by way of one of these classes.
    pub entry_classes: &'static [&'static str],
    /// It loads the libraries of these families on every platform. The first is its own.
    pub core_families: &'static [&'static str],
    /// On Linux it loads these too. Its other libraries are for features that an app may never use.
    pub linux_families: &'static [&'static str],
    /// Whether `main` must run on the process's first thread on macOS. Any other toolkit hangs if it does.
    pub needs_first_thread: bool,
}

pub const JAVAFX: &Toolkit = &Toolkit {
    name: "JavaFX",
    packages: &["javafx/", "com/sun/javafx/"],
    entry_classes: &["javafx/application/Application", "javafx/application/Platform", "javafx/embed/swing/JFXPanel"],
    core_families: &["glass"],
    linux_families: &["glassgtk", "javafx-font", "javafx-font-freetype", "javafx-font-pango"],
    needs_first_thread: false,
};

pub const ALL: &[&Toolkit] = &[
    JAVAFX,
    &Toolkit {
        name: "SWT",
        packages: &["org/eclipse/swt/"],
        entry_classes: &["org/eclipse/swt/widgets/Display", "org/eclipse/swt/widgets/Shell"],
        core_families: &["swt"],
        linux_families: &["swt-pi", "swt-cairo", "swt-atk"],
        needs_first_thread: true,
    },
    &Toolkit {
        name: "GLFW",
        packages: &["org/lwjgl/"],
        entry_classes: &["org/lwjgl/glfw/GLFW"],
        core_families: &["glfw", "lwjgl"],
        linux_families: &[],
        needs_first_thread: true,
    },
    &Toolkit {
        name: "Skiko",
        packages: &["org/jetbrains/skiko/", "org/jetbrains/skia/", "androidx/compose/"],
        entry_classes: &[
            "org/jetbrains/skiko/SkiaLayer",
            "org/jetbrains/skia/Surface",
            "androidx/compose/ui/window/Application_desktopKt",
            "androidx/compose/ui/window/Window_desktopKt",
        ],
        core_families: &["skiko"],
        linux_families: &[],
        needs_first_thread: false,
    },
];

/// A class that is linked to one of these starts the JDK's own toolkit.
pub const AWT_ENTRY_CLASSES: [&str; 8] = [
    "javax/swing/JFrame",
    "javax/swing/JDialog",
    "javax/swing/JWindow",
    "javax/swing/JOptionPane",
    "javax/swing/SwingUtilities",
    "java/awt/Frame",
    "java/awt/EventQueue",
    "java/awt/SystemTray",
];

pub fn has_class(class: &str) -> bool {
    ALL.iter().flat_map(|toolkit| toolkit.packages).any(|package| class.starts_with(package))
}
