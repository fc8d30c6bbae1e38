//! Lists the rules.
//!
//! Every provider in a JDK has a rule here, and every public method that reaches one has a trigger, or a test fails.
//! In doubt a rule includes its module: right comes before small. The order matters only for the reason that a
//! module is given, which is that of the first rule that adds it.

use super::rule::Rule;
use super::rule::Trigger::{
    self, Class, ClassBehindScript, Command, Entry, JvmOption, Method, Module, SignedJar, Tool, Word,
    WordInDistribution,
};

const SECURITY_PROVIDER: &str = "java.security.Provider";
const TOOL_PROVIDER: &str = "java.util.spi.ToolProvider";

/// The app may use TLS, signatures or ciphers.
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

/// The app may ask which security providers or algorithms there are.
const LISTS_PROVIDERS: &[Trigger] = &[Word("getProviders"), Word("getAlgorithms")];

/// A distribution that reads Maven repositories is a build tool, or a small program that fetches one.
const BUILD_TOOL: &[Trigger] = &[WordInDistribution("maven-metadata.xml"), WordInDistribution("/maven-metadata.xml")];

pub const RULES: &[Rule] = &[
    // These rules are for code that is not in the app, and so cannot be scanned.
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
        modules: &[
            "java.se",
            "jdk.unsupported",
            "jdk.zipfs",
            "jdk.crypto.ec",
            "jdk.random",
            "jdk.net",
            "jdk.httpserver",
            "jdk.management",
            "jdk.localedata",
            "jdk.charsets",
        ],
        gives: "all of Java SE, for the plug-ins, web apps or builds that it may load",
        services: &[],
        triggers: &[&[ClassBehindScript("java/net/URLClassLoader")], BUILD_TOOL],
    },
    Rule {
        modules: &["jdk.compiler", "jdk.jartool", "jdk.javadoc"],
        gives: "the tools that a build runs",
        services: &[],
        triggers: &[BUILD_TOOL],
    },
    Rule {
        modules: &["jdk.jcmd"],
        gives: "the commands that look into a running JVM",
        services: &[],
        triggers: &[&[Command("jcmd"), Command("jmap"), Command("jps"), Command("jstack")]],
    },
    Rule {
        modules: &["java.se"],
        gives: "all of Java SE, for the code that it compiles or decompiles",
        services: &[],
        // Such tools read the classes of a JDK, by default their own, through this jar.
        triggers: &[&[Word("jrt-fs.jar"), Word("lib/jrt-fs.jar")]],
    },
    // These rules are for text.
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
            // The `toString` of these statistics formats numbers. An app can get one without naming its class.
            Class("java/util/DoubleSummaryStatistics"),
            Class("java/util/IntSummaryStatistics"),
            Class("java/util/LongSummaryStatistics"),
            Method { class: "java/util/stream/Collectors", name: "summarizingDouble" },
            Method { class: "java/util/stream/Collectors", name: "summarizingInt" },
            Method { class: "java/util/stream/Collectors", name: "summarizingLong" },
            Class("java/lang/classfile/"),
            Class("java/lang/foreign/"),
            Class("jdk/incubator/foreign/"),
            // These format what they are given.
            Class("java/net/URLPermission"),
            Class("java/util/FormatProcessor"),
            Method { class: "com/sun/management/", name: "dumpThreads" },
            Method { class: "java/io/Console", name: "readLine" },
            Method { class: "java/io/Console", name: "readPassword" },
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
            // These are the descriptors of the methods of String and PrintStream that take a character set's name.
            Word("(Ljava/lang/String;)[B"),
            Word("([BLjava/lang/String;)V"),
            Word("([BIILjava/lang/String;)V"),
            Word("(Ljava/io/File;Ljava/lang/String;)V"),
            Word("(Ljava/io/OutputStream;ZLjava/lang/String;)V"),
            Word("(Ljava/lang/String;Ljava/lang/String;)V"),
            JvmOption("-Dfile.encoding"),
            JvmOption("-Dstdin.encoding"),
            JvmOption("-Dstdout.encoding"),
            JvmOption("-Dstderr.encoding"),
            Module("java.datatransfer"),
            Module("java.logging"),
            Module("java.net.http"),
            Module("java.xml"),
            Module("jdk.compiler"),
            Module("jdk.zipfs"),
        ]],
    },
    // These rules are for security providers and logins.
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
        triggers: &[&[Class("java/security/Security"), Class("java/security/KeyStore"), JvmOption("-Djavax.net.ssl.")]],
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
            Class("javax/management/remote/"),
            Module("java.management.rmi"),
            Module("java.security.jgss"),
            JvmOption("-Djava.security.auth."),
        ]],
    },
    Rule {
        modules: &["java.management"],
        gives: "the login module for password files",
        services: &["javax.security.auth.spi."],
        triggers: &[&[Class("javax/security/auth/login/LoginContext")]],
    },
    // These rules are for the other services that java.base looks up.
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
            JvmOption("-Djava.util.logging."),
            Module("java.net.http"),
            Module("jdk.httpserver"),
        ]],
    },
    Rule {
        modules: &["jdk.internal.le"],
        gives: "line editing for the console",
        services: &["jdk.internal.io."],
        triggers: &[&[
            Class("java/io/Console"),
            Method { class: "java/io/IO", name: "print" },
            Method { class: "java/io/IO", name: "println" },
            Method { class: "java/io/IO", name: "readln" },
            JvmOption("-Djdk.console"),
        ]],
    },
    // These rules are for the desktop and JavaFX.
    Rule {
        modules: &["java.desktop"],
        gives: "the splash screen",
        services: &["javax.print.", "javax.sound."],
        triggers: &[&[JvmOption("-splash:")]],
    },
    Rule {
        modules: &["java.desktop"],
        gives: "images and sounds as the content of a URL",
        services: &["java.net.ContentHandlerFactory"],
        triggers: &[&[
            Method { class: "java/net/", name: "getContent" },
            Method { class: "javax/net/", name: "getContent" },
        ]],
    },
    Rule {
        modules: &["java.desktop"],
        gives: "the platform's own data flavours",
        services: &["sun.datatransfer."],
        triggers: &[&[Module("java.datatransfer")]],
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
    // These rules are for the providers of JNDI.
    Rule {
        modules: &["jdk.naming.dns"],
        gives: "DNS look-ups through JNDI",
        services: &["javax.naming.spi."],
        triggers: &[&[Class("javax/naming/"), Module("java.security.jgss"), Module("java.sql.rowset")]],
    },
    Rule {
        modules: &["jdk.naming.rmi"],
        gives: "the RMI registry through JNDI",
        services: &["javax.naming.spi."],
        triggers: &[&[Class("javax/naming/"), Module("java.management.rmi"), Module("java.sql.rowset")]],
    },
    // These rules are for management, and for the parts of the JVM that an option turns on.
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
        triggers: &[&[JvmOption("-Dcom.sun.management."), Module("jdk.attach")]],
    },
    Rule {
        modules: &["java.instrument"],
        gives: "Java agents",
        services: &[],
        triggers: &[&[JvmOption("-javaagent:"), Module("jdk.attach")]],
    },
    Rule {
        modules: &["jdk.jdwp.agent"],
        gives: "debugging",
        services: &[],
        triggers: &[&[JvmOption("-agentlib:jdwp"), JvmOption("-Xrunjdwp")]],
    },
    Rule {
        modules: &["jdk.jfr"],
        gives: "the flight recorder",
        services: &[],
        triggers: &[&[
            JvmOption("-XX:StartFlightRecording"),
            JvmOption("-XX:FlightRecorderOptions"),
            JvmOption("-XX:+FlightRecorder"),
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
        triggers: &[&[JvmOption("-XX:+EnableJVMCI"), JvmOption("-XX:+UseJVMCI"), JvmOption("-XX:+UseGraalJIT")]],
    },
    // These rules are for the JDK's tools, which an app can run within its own JVM.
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
        triggers: &[&[
            Class("javax/tools/ToolProvider"),
            Class("javax/tools/JavaCompiler"),
            Tool("javac"),
            Command("javac"),
        ]],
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
        triggers: &[&[JvmOption("-Djdk.console=jdk.jshell"), Word("jshell")]],
    },
    Rule {
        modules: &["jdk.jstatd"],
        gives: "monitoring of remote JVMs",
        services: &["sun.jvmstat."],
        triggers: &[&[Class("sun/jvmstat/")]],
    },
    // This rule adds nothing. Its providers serve only their own module's API, which an app that uses them names.
    Rule {
        modules: &["java.base", "jdk.attach", "jdk.internal.jvmstat", "jdk.jdi"],
        gives: "",
        services: &["java.nio.file.spi.", "java.util.random.", "com.sun.tools.attach.", "sun.jvmstat.", "com.sun.jdi."],
        triggers: &[],
    },
];
