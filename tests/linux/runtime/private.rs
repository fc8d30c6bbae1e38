//! Nothing of the build machine ships with its JDK, and nothing that ships depends on that machine.

use std::fs;
use std::path::{Path, PathBuf};

use super::copy::JdkCopy;
use crate::support::{Jar, Jdk, Runnable, Sandbox, args, contains, files_in};

const SECRET: &str = "hunter2";

/// Prints what the settings files decide: the security properties that are named, the providers and the proxy.
const SETTINGS: &str = r#"
    import java.net.*;
    import java.security.*;
    public class Settings {
        public static void main(String[] keys) throws Exception {
            for (String key : keys) System.out.println(Security.getProperty(key));
            System.out.println(MessageDigest.getInstance("SHA-256").getAlgorithm());
            for (Provider provider : Security.getProviders()) System.out.println(provider.getName());
            System.out.println(ProxySelector.getDefault().select(new URI("https://example.org/")));
        }
    }"#;

fn settings_jar(sandbox: &Sandbox) -> PathBuf {
    let classes = sandbox.compile(Jdk::newest(), &["--release", "8"], &[("Settings.java", SETTINGS)]);
    Jar::default().attribute("Main-Class", "Settings").folder(&classes).save(sandbox.path("settings.jar"))
}

/// The runtime's files other than binaries that have the text.
fn files_with(runtime: &Path, text: &str) -> Vec<String> {
    let mut files = files_in(runtime);
    assert!(files.len() > 20, "{files:?}");
    files.retain(|file| {
        let path = runtime.join(file);
        fs::metadata(&path).unwrap().len() < 1 << 20 && contains(&fs::read(path).unwrap(), text)
    });
    files
}

#[test]
fn an_untouched_jdk_keeps_its_settings_and_gives_no_warning() {
    let sandbox = Sandbox::new();
    for jdk in Jdk::since(8) {
        let (home, modules) = match jdk.feature {
            8 => (jdk.home.join("jre"), "all"),
            _ => (jdk.home.clone(), "java.se,jdk.management.agent"),
        };
        let run = sandbox.try_pack(args![sandbox.hello(), "--jdk", home, "--add-modules", modules]);
        assert!(run.status == 0 && !run.stderr.contains("left out") && !run.stderr.contains("warning"), "{run:?}");
        let mut settings = files_in(&sandbox.path("dist/hello/jre"));
        settings.retain(|file| {
            file.starts_with("conf/") || file.ends_with(".properties") || file.contains("security/java")
        });
        assert!(settings.len() > 10, "{settings:?}");
        for file in settings {
            let shipped = fs::read(sandbox.path("dist/hello/jre").join(&file)).unwrap();
            assert!(shipped == fs::read(home.join(&file)).unwrap(), "{file}");
        }
    }
}

#[test]
fn keys_backups_and_files_of_unknown_origin_are_left_out_and_named() {
    for jdk in Jdk::since(8) {
        let sandbox = Sandbox::new();
        let copy = JdkCopy::of(&jdk.home, &sandbox, "jdk");
        let strangers = [
            "client.pfx".to_owned(),
            "bin/deploy".to_owned(),
            "legal/java.base/signing.jks".to_owned(),
            "legal/java.base/todo.txt".to_owned(),
            "license.dat".to_owned(),
            "lib/ext/driver.jar".to_owned(),
            "lib/libinhouse.so".to_owned(),
            "lib/libjava.so.bak".to_owned(),
            "lib/security/cacerts.bak".to_owned(),
            "lib/security/company.p12".to_owned(),
            "lib/security/jssecacerts".to_owned(),
            "lib/security/store".to_owned(),
            copy.conf("jndi.properties"),
            copy.conf("management/jmxremote.password"),
            copy.conf("net.properties~"),
            copy.conf("security/krb5.conf"),
        ];
        for path in &strangers {
            copy.write(path, SECRET);
        }
        copy.write("legal/java.base/notes.md", format!("-----BEGIN PRIVATE KEY-----\n{SECRET}"));

        let run = sandbox.try_pack(args![sandbox.hello(), "--jdk", copy.home]);
        assert_eq!(files_with(&sandbox.path("dist/hello/jre"), SECRET), [""; 0]);
        for path in strangers.iter().map(String::as_str).chain(["legal/java.base/notes.md"]) {
            assert!(run.stderr.lines().any(|line| line.trim() == path), "{path} is not named: {}", run.stderr);
        }
        assert_eq!(sandbox.command(sandbox.path("dist/hello/hello")).run().ok(), "Hello, world!\n");

        let wanted = "jdk/lib/ext/driver.jar=jre/lib/ext/driver.jar";
        let packed = sandbox.pack(args![sandbox.hello(), "--jdk", copy.home, "--include", wanted]);
        assert_eq!(files_with(&packed.path.join("jre"), SECRET), ["lib/ext/driver.jar"]);
    }
}

#[test]
fn credentials_and_proxies_are_taken_out_of_every_settings_file() {
    let sandbox = Sandbox::new();
    let jar = settings_jar(&sandbox);
    for jdk in Jdk::since(8) {
        let copy = JdkCopy::of(&jdk.home, &sandbox, &format!("jdk-{}", jdk.feature));
        let additions = [
            ("net.properties", "https.proxyHost=hunter2.example\nhttps.proxyPort : 3128\nhttp.nonProxyHosts=*.hunter2"),
            ("net.properties", "  https.proxy\\\n  Pass\\u0077ord hunter2\n# The login was hunter2 before, too."),
            ("net.properties", "socksProxyHost=hunter2\njava.net.socks.username=hunter2\nhttp.maxConnections=7"),
            ("logging.properties", "#mail.smtp.password=hunter2"),
            ("management/management.properties", "javax.net.ssl.keyStorePassword=hunter2"),
            ("management/jmxremote.password.template", "controlRole hunter2"),
            ("security/java.security", "ocsp.responderURL=http://me:hunter2@ocsp.example/\ncompany.level=high"),
            ("security/java.policy", "keystore \"file:/home/hunter2/keys\",\n  \"hunter2\";"),
        ];
        for (file, lines) in additions {
            copy.append(&copy.conf(file), lines);
        }
        let run =
            sandbox.try_pack(args![jar, "--jdk", copy.home, "--add-modules", "java.logging,jdk.management.agent"]);
        assert!(run.stderr.contains("net.properties: https.proxyPassword (a credential)"), "{}", run.stderr);
        assert!(!run.stderr.contains(SECRET) && run.status == 0, "{run:?}");

        let runtime = sandbox.path("dist/settings/jre");
        assert_eq!(files_with(&runtime, SECRET), [""; 0]);
        assert_eq!(files_with(&runtime, "http.maxConnections=7"), [copy.conf("net.properties")]);
        let printed = sandbox.command(sandbox.path("dist/settings/settings")).arg("company.level").run().ok();
        assert!(printed.starts_with("high\n") && printed.ends_with("[DIRECT]\n"), "{printed}");
    }
}

/// The files and their references are those of Fedora's and RHEL's JDK 25.
#[test]
#[ignore = "needs Java 25: run scripts/test"]
fn included_security_settings_work_without_the_files_that_they_came_from() {
    let sandbox = Sandbox::new();
    let (jar, copy) = (settings_jar(&sandbox), JdkCopy::of(&Jdk::linux(25).home, &sandbox, "jdk"));
    let policy = sandbox.write("etc/java.config", "jdk.tls.disabledAlgorithms=SSLv3, \\\n  TLSv1.2\nlast=policy\n");
    let switch = "include redhat/${redhat.crypto-policies}/crypto-policies.properties\nlast=main";
    copy.append("conf/security/java.security", switch);
    copy.write("conf/security/java.security.upstream", "");
    let includes = format!("include {}\ninclude ../${{__redhat_fips__}}/fips.properties", policy.display());
    for (file, text) in [
        ("crypto-policies.properties", "include true/crypto-policies.properties"),
        ("true/crypto-policies.properties", &includes),
        ("false/crypto-policies.properties", ""),
        ("false/fips.properties", ""),
        ("true/fips.properties", "security.provider.1=SunPKCS11 ${java.home}/conf/security/redhat/SunPKCS11-FIPS.cfg"),
        ("SunPKCS11-FIPS.cfg", "name = FIPS\nlibrary = /usr/lib64/libnssadapter.so"),
    ] {
        copy.write(&format!("conf/security/redhat/{file}"), text);
    }

    let keys = ["jdk.tls.disabledAlgorithms", "last", "jceks.key.serialFilter", "jdk.xml.dsig.secureValidationPolicy"];
    let mut apps = Vec::new();
    for (folder, option) in [("default", "-Dunrelated=1"), ("off", "-Dredhat.crypto-policies=false")] {
        let packed = sandbox.pack(args![jar, "--jdk", copy.home, format!("--jvm-option={option}"), "-o", folder]);
        let mut java = sandbox.command(copy.home.join("bin/java"));
        java.args(["-D__redhat_fips__=false", option, "--limit-modules", &packed.modules.join(","), "-jar"]);
        apps.push((packed, java.arg(&jar).args(keys).run().ok()));
    }
    assert!(apps[0].1.starts_with("SSLv3, TLSv1.2\nmain\n") && apps[0].1 != apps[1].1, "{apps:?}");

    fs::remove_file(&policy).unwrap();
    for (packed, expected) in &apps {
        assert_eq!(&sandbox.command(&packed.launcher).args(keys).run().ok(), expected);
        assert_eq!(files_with(&packed.path.join("jre"), sandbox.root().to_str().unwrap()), [""; 0]);
    }

    // Such a JDK, copied to another system, lacks the policy from the start.
    let run = sandbox.try_pack(args![jar, "--jdk", copy.home]);
    assert!(run.stderr.contains("java.config (no such file is on this machine)"), "{}", run.stderr);
    assert_eq!(sandbox.command(sandbox.path("dist/settings/settings")).args(keys).run().ok(), apps[1].1);

    copy.write("conf/security/redhat/false/fips.properties", "include ../crypto-policies.properties");
    sandbox.try_pack(args![jar, "--jdk", copy.home]).fails(1, "includes itself");
}

#[test]
fn no_setting_points_at_the_build_machines_files() {
    let sandbox = Sandbox::new();
    let jar = settings_jar(&sandbox);
    for jdk in Jdk::since(8) {
        let copy = JdkCopy::of(&jdk.home, &sandbox, &format!("jdk-{}", jdk.feature));
        let settings = |output: &str| {
            let packed = sandbox.pack(args![jar, "--jdk", copy.home, "--add-modules", "java.logging", "-o", output]);
            (sandbox.command(&packed.launcher).arg("security.useSystemPropertiesFile").run().ok(), packed)
        };
        let (before, _) = settings("before");

        // The distributions put NSS among the providers. Here it comes first, and each other one a place later.
        let security = copy.conf("security/java.security");
        let mut text = String::from_utf8(copy.read(&security)).unwrap();
        for number in (1..20).rev() {
            text = text.replace(&format!("provider.{number}="), &format!("provider.{}=", number + 1));
        }
        copy.write(&security, text);
        let nss = copy.conf("security/nss.cfg");
        let provider = if jdk.feature == 8 { "sun.security.pkcs11.SunPKCS11" } else { "SunPKCS11" };
        copy.append(&security, &format!("security.provider.1={provider} ${{java.home}}/{nss}"));
        copy.append(&security, "security.useSystemPropertiesFile=true\nfips.nssdb.path=sql:/machine/nssdb");
        copy.append(&security, "login.config.url.1=file:/machine/jaas.conf");
        copy.write(&nss, "name = NSS\nnssLibraryDirectory = /machine/lib64\nnssDbMode = noDb\n");
        copy.append(&copy.conf("logging.properties"), "java.util.logging.FileHandler.pattern=/machine/log");

        let (after, packed) = settings("after");
        assert_eq!(after, before.replacen("null", "false", 1));
        assert_eq!(files_with(&packed.path.join("jre"), "/machine/"), [""; 0]);
        assert_eq!(sandbox.read(packed.path.join("jre").join(nss)), "name = NSS\nnssDbMode = noDb\n");
    }
}

#[test]
fn every_runtime_has_its_licence_and_says_where_its_source_is() {
    for jdk in Jdk::since(8) {
        let sandbox = Sandbox::new();
        let runtime = sandbox.pack(args![sandbox.hello(), "--jdk", jdk.home]).path.join("jre");
        for text in ["TERMS AND CONDITIONS FOR COPYING, DISTRIBUTION AND MODIFICATION", "\"CLASSPATH\" EXCEPTION"] {
            assert!(!files_with(&runtime, text).is_empty(), "no file has {text}");
        }

        let copy = JdkCopy::of(&runtime, &sandbox, "jdk");
        fs::remove_file(copy.home.join("legal/SOURCE.md")).unwrap();
        copy.append("release", "SOURCE=\".:git:0123abcd\"\nSOURCE_REPO=\"https://ci:hunter2@example.org/jdk.git\"");
        let runtime = sandbox.pack(args![sandbox.hello(), "--jdk", copy.home]).path.join("jre");
        assert_eq!(files_with(&runtime, "https://example.org/jdk.git"), ["legal/SOURCE.md", "release"]);
        assert!(sandbox.read(runtime.join("release")).contains("\nSOURCE=\".:git:0123abcd\"\n"));
    }
}
