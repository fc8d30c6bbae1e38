//! The environment variables that change how `java` and the JVM start.

/// `java` reads options from this variable, from Java 9 on.
pub const JDK_OPTIONS: &str = "JDK_JAVA_OPTIONS";
/// The JVM reads options from this variable before those that it is given.
pub const TOOL_OPTIONS: &str = "JAVA_TOOL_OPTIONS";
/// The JVM reads options from this variable after those that it is given.
pub const OVERRIDING_OPTIONS: &str = "_JAVA_OPTIONS";
/// The variables that the JVM reads by itself, whichever launcher starts it.
pub const READ_BY_JVM: [&str; 2] = [TOOL_OPTIONS, OVERRIDING_OPTIONS];
/// This variable names another VM, as `-XXaltjvm` does.
pub const ALTERNATE_VM: &str = "JDK_ALTERNATE_VM";
/// While this variable is set, `java` and rpack's launcher print each step.
pub const LAUNCHER_DEBUG: &str = "_JAVA_LAUNCHER_DEBUG";
/// With `off` in this variable, rpack's launcher neither uses nor feeds the start-up cache.
pub const STARTUP_CACHE: &str = "RPACK_STARTUP_CACHE";
