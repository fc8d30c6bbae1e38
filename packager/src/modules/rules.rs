//! The modules that no class names: service providers, and those that options bring in.
//!
//! Every provider in a JDK has a row here, or a test fails. In doubt a rule includes its module:
//! right comes before small.

use Trigger::{Class, Entry, Module, Option, SignedJar, Tool, Word};

#[derive(Debug, Clone, Copy)]
pub enum Trigger {
    /// The app names a JDK class whose name begins so.
    Class(&'static str),
    /// A class of the app has this very text among its constants: a method's name, a descriptor or a string.
    Word(&'static str),
    /// The app may ask `java.util.spi.ToolProvider` for this tool.
    Tool(&'static str),
    /// A jar of the app has this entry.
    Entry(&'static str),
    /// This module is in the runtime.
    Module(&'static str),
    /// A JVM option, or a manifest attribute written as one, begins so.
    Option(&'static str),
    SignedJar,
}

pub struct Rule {
    pub modules: &'static [&'static str],
    pub gives: &'static str,
    /// How the names of the services that these modules provide begin.
    pub services: &'static [&'static str],
    /// With none, the providers serve only the module's own API, which an app that uses it names.
    pub triggers: &'static [&'static [Trigger]],
}

const SECURITY_PROVIDER: &str = "java.security.Provider";
const TOOL_PROVIDER: &str = "java.util.spi.ToolProvider";

const CRYPTOGRAPHY: &[Trigger] = &[
    Class("javax/net/"),
    Class("javax/crypto/"),
    Class("java/security/"),
    Class("java/net/URL"),
    Class("java/net/HttpURLConnection"),
    Class("java/util/jar/"),
    Class("sun/security/"),
    Module("java.net.http"),
    Module("java.naming"),
    Module("java.xml"),
    Module("jdk.httpserver"),
    Module("jdk.crypto.cryptoki"),
    SignedJar,
];

const LISTS_PROVIDERS: &[Trigger] = &[Word("getProviders"), Word("getAlgorithms")];

pub const RULES: &[Rule] = &[
    Rule {
        modules: &[
            "java.se",
            "jdk.unsupported",
            "jdk.zipfs",
            "jdk.crypto.ec",
            "jdk.random",
            "jdk.net",
            "jdk.httpserver",
        ],
        gives: "all of Java SE, for scripts that the app may run",
        services: &[],
        triggers: &[&[
            Entry("META-INF/services/javax.script.ScriptEngineFactory"),
            Entry("bsh/Interpreter.class"),
            Entry("clojure/lang/Compiler.class"),
            Entry("groovy/lang/GroovyShell.class"),
            Entry("org/codehaus/janino/SimpleCompiler.class"),
            Entry("org/graalvm/polyglot/Context.class"),
            Entry("org/jruby/Ruby.class"),
            Entry("org/mozilla/javascript/Context.class"),
            Entry("org/python/util/PythonInterpreter.class"),
            Entry("scala/tools/nsc/Global.class"),
            Module("jdk.scripting.nashorn"),
            Module("jdk.jshell"),
        ]],
    },
    Rule {
        modules: &["jdk.localedata"],
        gives: "formats and names for locales other than English",
        services: &["sun.util.locale.provider.", "sun.util.resources."],
        triggers: &[&[
            Class("java/text/"),
            Class("java/time/format/"),
            Class("java/time/chrono/"),
            Class("java/time/temporal/WeekFields"),
            Class("java/util/Calendar"),
            Class("java/util/Currency"),
            Class("java/util/Date"),
            Class("java/util/Formatter"),
            Class("java/util/GregorianCalendar"),
            Class("java/util/Locale"),
            Class("java/util/Scanner"),
            Class("java/util/SimpleTimeZone"),
            Class("java/util/TimeZone"),
            Word("format"),
            Word("formatted"),
            Word("printf"),
            Module("java.logging"),
            Module("java.xml"),
            Module("jdk.compiler"),
            Module("jdk.jfr"),
        ]],
    },
    Rule {
        modules: &["jdk.charsets"],
        gives: "character sets that are asked for by name",
        services: &["java.nio.charset.spi."],
        triggers: &[&[
            Class("java/nio/charset/"),
            Class("java/io/ByteArrayOutputStream"),
            Class("java/io/InputStreamReader"),
            Class("java/io/OutputStreamWriter"),
            Class("java/io/PrintWriter"),
            Class("java/io/UnsupportedEncodingException"),
            Class("java/net/URL"),
            Class("java/nio/channels/Channels"),
            Class("java/util/Formatter"),
            Class("java/util/Scanner"),
            Word("loadFromXML"),
            Word("storeToXML"),
            // The methods of String and PrintStream that take the name of one.
            Word("(Ljava/lang/String;)[B"),
            Word("([BLjava/lang/String;)V"),
            Word("([BIILjava/lang/String;)V"),
            Word("(Ljava/io/File;Ljava/lang/String;)V"),
            Word("(Ljava/io/OutputStream;ZLjava/lang/String;)V"),
            Word("(Ljava/lang/String;Ljava/lang/String;)V"),
            Option("-Dfile.encoding"),
            Option("-Dstdout.encoding"),
            Option("-Dstderr.encoding"),
            Module("java.datatransfer"),
            Module("java.logging"),
            Module("java.net.http"),
            Module("java.xml"),
            Module("jdk.compiler"),
            Module("jdk.zipfs"),
        ]],
    },
    Rule {
        modules: &["jdk.crypto.ec"],
        gives: "elliptic curves, which most TLS needs",
        services: &[SECURITY_PROVIDER],
        triggers: &[CRYPTOGRAPHY],
    },
    Rule {
        modules: &["jdk.crypto.mscapi"],
        gives: "the Windows certificate stores",
        services: &[SECURITY_PROVIDER],
        triggers: &[CRYPTOGRAPHY],
    },
    Rule {
        modules: &["jdk.crypto.cryptoki"],
        gives: "PKCS #11 key stores",
        services: &[SECURITY_PROVIDER],
        triggers: &[&[Class("java/security/Security"), Class("java/security/KeyStore"), Option("-Djavax.net.ssl.")]],
    },
    Rule {
        modules: &["java.security.sasl", "java.smartcardio", "java.xml.crypto"],
        gives: "security providers, which the app may list",
        services: &[SECURITY_PROVIDER],
        triggers: &[LISTS_PROVIDERS, &[Word("SunSASL"), Word("SunPCSC"), Word("XMLDSig")]],
    },
    Rule {
        modules: &["java.naming"],
        gives: "certificates and revocation lists from LDAP",
        services: &[SECURITY_PROVIDER],
        triggers: &[LISTS_PROVIDERS, &[Class("java/security/cert/CertStore"), Class("java/security/cert/PKIX")]],
    },
    Rule {
        modules: &["java.security.jgss", "jdk.security.jgss"],
        gives: "Kerberos, which proxies and SASL may ask for",
        services: &[SECURITY_PROVIDER],
        triggers: &[
            LISTS_PROVIDERS,
            &[
                Word("openConnection"),
                Word("openStream"),
                Class("javax/security/sasl/"),
                Class("javax/naming/"),
                Module("java.security.jgss"),
            ],
        ],
    },
    Rule {
        modules: &["jdk.security.auth"],
        gives: "login modules",
        services: &["javax.security.auth.spi."],
        triggers: &[&[
            Class("javax/security/auth/login/"),
            Module("java.security.jgss"),
            Option("-Djava.security.auth."),
        ]],
    },
    Rule {
        modules: &["jdk.zipfs"],
        gives: "the zip file system",
        services: &["java.nio.file.spi."],
        triggers: &[&[
            Class("java/nio/file/FileSystems"),
            Class("java/nio/file/spi/FileSystemProvider"),
            Word("(Ljava/net/URI;)Ljava/nio/file/Path;"),
            Module("jdk.compiler"),
        ]],
    },
    Rule {
        modules: &["jdk.random"],
        gives: "random number generators",
        services: &["java.util.random."],
        triggers: &[&[Class("java/util/random/")]],
    },
    Rule {
        modules: &["jdk.net"],
        gives: "extended socket options",
        services: &[],
        triggers: &[&[Class("java/net/SocketOption"), Word("supportedOptions")]],
    },
    Rule {
        modules: &["java.logging"],
        gives: "the back end of System.Logger",
        services: &["jdk.internal.logger."],
        triggers: &[&[
            Class("java/lang/System$Logger"),
            Option("-Djava.util.logging."),
            Module("java.net.http"),
            Module("jdk.httpserver"),
        ]],
    },
    Rule {
        modules: &["jdk.internal.le"],
        gives: "line editing for the console",
        services: &["jdk.internal.io."],
        triggers: &[&[Class("java/io/Console"), Option("-Djdk.console")]],
    },
    Rule {
        modules: &["java.desktop"],
        gives: "the splash screen",
        services: &["java.net.ContentHandlerFactory", "javax.print.", "javax.sound.", "sun.datatransfer."],
        triggers: &[&[Option("-splash:")]],
    },
    Rule {
        modules: &["jdk.accessibility"],
        gives: "the bridge to screen readers",
        services: &["javax.accessibility."],
        triggers: &[&[Module("java.desktop")]],
    },
    Rule {
        modules: &["javafx.controls"],
        gives: "the controls that FXML files name",
        services: &[],
        triggers: &[&[Module("javafx.fxml")]],
    },
    Rule {
        modules: &["jdk.unsupported.desktop"],
        gives: "Swing within JavaFX",
        services: &["sun.swing."],
        triggers: &[&[Class("javafx/embed/swing/")]],
    },
    Rule {
        modules: &["jdk.naming.dns"],
        gives: "DNS look-ups through JNDI",
        services: &["javax.naming.spi."],
        triggers: &[&[Class("javax/naming/"), Module("java.security.jgss"), Module("java.se")]],
    },
    Rule {
        modules: &["jdk.naming.rmi"],
        gives: "the RMI registry through JNDI",
        services: &["javax.naming.spi."],
        triggers: &[&[Class("javax/naming/"), Module("java.management.rmi")]],
    },
    Rule {
        modules: &["jdk.management"],
        gives: "the platform's extended management beans",
        services: &["sun.management.spi."],
        triggers: &[&[Module("java.management")]],
    },
    Rule {
        modules: &["jdk.management.jfr"],
        gives: "the flight recorder's management bean",
        services: &["sun.management.spi."],
        triggers: &[&[Module("jdk.jfr"), Word("jdk.management.jfr:type=FlightRecorder")]],
    },
    Rule {
        modules: &["java.management.rmi"],
        gives: "remote JMX connectors",
        services: &["javax.management.remote."],
        triggers: &[&[Class("javax/management/remote/")]],
    },
    Rule {
        modules: &["jdk.management.agent"],
        gives: "the JMX agent",
        services: &[],
        triggers: &[&[Option("-Dcom.sun.management."), Module("jdk.attach")]],
    },
    Rule {
        modules: &["java.instrument"],
        gives: "Java agents",
        services: &[],
        triggers: &[&[Option("-javaagent:"), Module("jdk.attach")]],
    },
    Rule {
        modules: &["jdk.jdwp.agent"],
        gives: "debugging",
        services: &[],
        triggers: &[&[Option("-agentlib:jdwp"), Option("-Xrunjdwp")]],
    },
    Rule {
        modules: &["jdk.jfr"],
        gives: "the flight recorder",
        services: &[],
        triggers: &[&[
            Option("-XX:StartFlightRecording"),
            Option("-XX:FlightRecorderOptions"),
            Option("-XX:+FlightRecorder"),
        ]],
    },
    Rule {
        modules: &[
            "jdk.internal.vm.ci",
            "jdk.internal.vm.compiler",
            "jdk.internal.vm.compiler.management",
            "jdk.graal.compiler",
        ],
        gives: "the Graal compiler",
        services: &["jdk.vm.ci.", "org.graalvm.", "jdk.graal."],
        triggers: &[&[Option("-XX:+EnableJVMCI"), Option("-XX:+UseJVMCI"), Option("-XX:+UseGraalJIT")]],
    },
    Rule {
        modules: &["jdk.scripting.nashorn"],
        gives: "the JavaScript engine",
        services: &["javax.script.", "jdk.dynalink."],
        triggers: &[&[Class("javax/script/ScriptEngineManager")]],
    },
    Rule {
        modules: &["jdk.compiler"],
        gives: "the Java compiler",
        services: &["javax.tools.", "com.sun.tools.javac.", TOOL_PROVIDER],
        triggers: &[&[Class("javax/tools/ToolProvider"), Class("javax/tools/JavaCompiler"), Tool("javac")]],
    },
    Rule {
        modules: &["jdk.javadoc"],
        gives: "the documentation tool",
        services: &["javax.tools.", "com.sun.tools.doclint.", TOOL_PROVIDER],
        triggers: &[&[
            Class("javax/tools/DocumentationTool"),
            Word("getSystemDocumentationTool"),
            Word("-Xdoclint"),
            Word("-Xdoclint:all"),
            Tool("javadoc"),
        ]],
    },
    Rule { modules: &["jdk.jartool"], gives: "the jar tool", services: &[TOOL_PROVIDER], triggers: &[&[Tool("jar")]] },
    Rule {
        modules: &["jdk.jdeps"],
        gives: "the class file tools",
        services: &[TOOL_PROVIDER],
        triggers: &[&[Tool("jdeps"), Tool("javap")]],
    },
    Rule {
        modules: &["jdk.jlink"],
        gives: "the module tools",
        services: &[TOOL_PROVIDER, "jdk.tools.jlink."],
        triggers: &[&[Tool("jlink"), Tool("jmod")]],
    },
    Rule {
        modules: &["jdk.jpackage"],
        gives: "the packaging tool",
        services: &[TOOL_PROVIDER, "jdk.jpackage."],
        triggers: &[&[Tool("jpackage")]],
    },
    Rule {
        modules: &["jdk.internal.md"],
        gives: "Markdown in doc comments",
        services: &["com.sun.tools.javac."],
        triggers: &[&[Module("jdk.compiler")]],
    },
    Rule {
        modules: &["jdk.editpad"],
        gives: "JShell's editor",
        services: &["jdk.internal.editor."],
        triggers: &[&[Module("jdk.jshell")]],
    },
    Rule {
        modules: &["jdk.jshell"],
        gives: "JShell",
        services: &["javax.tools.", "jdk.internal.io.", "jdk.jshell."],
        triggers: &[&[Option("-Djdk.console=jdk.jshell"), Word("jshell")]],
    },
    Rule {
        modules: &["jdk.jstatd"],
        gives: "monitoring of remote JVMs",
        services: &["sun.jvmstat."],
        triggers: &[&[Class("sun/jvmstat/")]],
    },
    Rule {
        modules: &["java.base", "java.management", "jdk.attach", "jdk.internal.jvmstat", "jdk.jdi"],
        gives: "",
        services: &[
            "java.nio.file.spi.",
            "java.util.random.",
            "javax.security.auth.spi.",
            "com.sun.tools.attach.",
            "sun.jvmstat.",
            "com.sun.jdi.",
        ],
        triggers: &[],
    },
];

/// What every runtime gets, each with its purpose. A host may give all its JVMs an agent, a debugger or a recording
/// in `JAVA_TOOL_OPTIONS`, and a JVM that lacks their modules does not start.
pub const FOR_OUTSIDE_TOOLS: &[(&str, &str)] = &[
    ("java.instrument", "agents"),
    ("java.logging", "agents"),
    ("jdk.unsupported", "agents"),
    // Agents send their data over TLS, or serve it themselves.
    ("jdk.crypto.ec", "agents"),
    ("jdk.httpserver", "agents"),
    ("jdk.management", "monitoring tools"),
    ("jdk.management.agent", "monitoring tools"),
    ("jdk.jfr", "flight recordings"),
    ("jdk.management.jfr", "flight recordings"),
    ("jdk.jdwp.agent", "debuggers"),
];

/// Modules that even a full JDK lacks in some versions or on some platforms.
pub const NOT_IN_EVERY_JDK: &[&str] = &[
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

/// Which module a package is in, for telling what a trimmed runtime lacks. The first match counts.
pub const PACKAGE_HOMES: &[(&str, &str)] = &[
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
