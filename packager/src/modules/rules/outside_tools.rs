//! Lists the modules that every runtime gets, for tools that are no part of the app.
//!
//! A host may give all its JVMs an agent, a debugger or a recording in `JAVA_TOOL_OPTIONS`, and a JVM that lacks
//! their modules does not start.

pub struct ToolModule {
    pub name: &'static str,
    /// The kind of tool that needs the module. The user reads it in the module's reason.
    pub needed_by: &'static str,
}

pub const FOR_OUTSIDE_TOOLS: &[ToolModule] = &[
    ToolModule { name: "java.instrument", needed_by: "agents" },
    ToolModule { name: "java.logging", needed_by: "agents" },
    ToolModule { name: "jdk.unsupported", needed_by: "agents" },
    ToolModule { name: "jdk.zipfs", needed_by: "agents" },
    // Agents send their data over TLS, or serve it themselves.
    ToolModule { name: "jdk.crypto.ec", needed_by: "agents" },
    ToolModule { name: "jdk.httpserver", needed_by: "agents" },
    ToolModule { name: "jdk.management", needed_by: "monitoring tools" },
    ToolModule { name: "jdk.management.agent", needed_by: "monitoring tools" },
    ToolModule { name: "jdk.jfr", needed_by: "flight recordings" },
    ToolModule { name: "jdk.management.jfr", needed_by: "flight recordings" },
    ToolModule { name: "jdk.jdwp.agent", needed_by: "debuggers" },
];
