//! Nothing of the build machine ships with its JDK, and nothing that ships depends on that machine.

use std::fs;
use std::path::{Path, PathBuf};

use super::copy::JdkCopy;
use crate::support::{Jar, Jdk, Sandbox, args, contains, files_in};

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
    Jar::of_classes("Settings", &classes).save(sandbox.path("settings.jar"))
}

/// Returns the runtime's files that have the text. It passes over large ones, which are binaries.
fn files_with(runtime: &Path, text: &str) -> Vec<String> {
    const LARGE: u64 = 1 << 20;
    let mut files = files_in(runtime);
    assert!(files.len() > 20, "{files:?}");
    files.retain(|file| {
        let path = runtime.join(file);
        fs::metadata(&path).unwrap().len() < LARGE && contains(&fs::read(path).unwrap(), text)
    });
    files
}

#[track_caller]
fn assert_no_file_has(runtime: &Path, text: &str) {
    let files = files_with(runtime, text);
    assert!(files.is_empty(), "{files:?} have {text}");
}

#[test]
fn an_untouched_jdk_keeps_its_settings_and_gives_no_warning() {
    let sandbox = Sandbox::new();
    for jdk in Jdk::since(8) {
        let (jre_dir, modules) = match jdk.feature {
            8 => (jdk.dir.join("jre"), "all"),
            _ => (jdk.dir.clone(), "java.se,jdk.management.agent"),
        };
        let run = sandbox.try_pack(args![sandbox.hello(), "--jdk", jre_dir, "--add-modules", modules]);
        assert!(run.status == 0, "{run:?}");
        assert!(!run.stderr.contains("left out"), "{run:?}");
        assert!(!run.stderr.contains("warning"), "{run:?}");
        let mut settings = files_in(&sandbox.path("dist/hello/jre"));
        settings.retain(|file| {
            file.starts_with("conf/") || file.ends_with(".properties") || file.contains("security/java")
        });
        assert!(settings.len() > 10, "{settings:?}");
        for file in settings {
            let shipped = fs::read(sandbox.path("dist/hello/jre").join(&file)).unwrap();
            assert!(shipped == fs::read(jre_dir.join(&file)).unwrap(), "{file}");
        }
    }
}

#[test]
fn keys_backups_and_files_of_unknown_origin_are_left_out_and_named() {
    for jdk in Jdk::since(8) {
        let sandbox = Sandbox::new();
        let copy = JdkCopy::of(&jdk.dir, &sandbox, "jdk");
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

        let run = sandbox.try_pack(args![sandbox.hello(), "--jdk", copy.dir]);
        assert_no_file_has(&sandbox.path("dist/hello/jre"), SECRET);
        for path in strangers.iter().map(String::as_str).chain(["legal/java.base/notes.md"]) {
            assert!(run.stderr.lines().any(|line| line.trim() == path), "{path} is not named: {}", run.stderr);
        }
        sandbox.assert_says_hello("dist/hello/hello");

        let wanted = "jdk/lib/ext/driver.jar=jre/lib/ext/driver.jar";
        let packed = sandbox.pack(args![sandbox.hello(), "--jdk", copy.dir, "--include", wanted]);
        assert_eq!(files_with(&packed.runtime(), SECRET), ["lib/ext/driver.jar"]);
    }
}

#[test]
fn credentials_and_proxies_are_taken_out_of_every_settings_file() {
    let sandbox = Sandbox::new();
    let jar = settings_jar(&sandbox);
    for jdk in Jdk::since(8) {
        let copy = JdkCopy::of(&jdk.dir, &sandbox, &format!("jdk-{}", jdk.feature));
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
        let run = sandbox.try_pack(args![jar, "--jdk", copy.dir, "--add-modules", "java.logging,jdk.management.agent"]);
        assert!(run.stderr.contains("net.properties: https.proxyPassword (a credential)"), "{}", run.stderr);
        assert!(!run.stderr.contains(SECRET) && run.status == 0, "{run:?}");

        let runtime = sandbox.path("dist/settings/jre");
        assert_no_file_has(&runtime, SECRET);
        assert_eq!(files_with(&runtime, "http.maxConnections=7"), [copy.conf("net.properties")]);
        let printed = sandbox.run(sandbox.path("dist/settings/settings"), ["company.level"]);
        assert!(printed.starts_with("high\n") && printed.ends_with("[DIRECT]\n"), "{printed}");
    }
}

/// The files and their references are those of Fedora's and RHEL's JDK 25. Returns the system's policy file.
fn add_fedoras_settings(sandbox: &Sandbox, copy: &JdkCopy) -> PathBuf {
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
    policy
}

#[test]
#[ignore = "needs Java 25: run scripts/test"]
fn included_security_settings_work_without_the_files_that_they_came_from() {
    let sandbox = Sandbox::new();
    let jar = settings_jar(&sandbox);
    let copy = JdkCopy::of(&Jdk::linux(25).dir, &sandbox, "jdk");
    let policy = add_fedoras_settings(&sandbox, &copy);
    let keys = ["jdk.tls.disabledAlgorithms", "last", "jceks.key.serialFilter", "jdk.xml.dsig.secureValidationPolicy"];
    let pack_and_ask_java = |folder: &str, option: &str| {
        let packed = sandbox.pack(args![jar, "--jdk", copy.dir, format!("--jvm-option={option}"), "-o", folder]);
        let java_options = ["-D__redhat_fips__=false", option, "--limit-modules", &packed.modules.join(",")];
        let printed = sandbox.run(copy.dir.join("bin/java"), args![java_options, "-jar", jar, keys]);
        (packed, printed)
    };
    let (default_app, with_policy) = pack_and_ask_java("default", "-Dunrelated=1");
    let (switched_off_app, without_policy) = pack_and_ask_java("off", "-Dredhat.crypto-policies=false");
    assert!(with_policy.starts_with("SSLv3, TLSv1.2\nmain\n"), "{with_policy}");
    assert_ne!(with_policy, without_policy);

    fs::remove_file(&policy).unwrap();
    for (packed, expected) in [(default_app, &with_policy), (switched_off_app, &without_policy)] {
        assert_eq!(&sandbox.run(&packed.launcher, keys), expected);
        assert_no_file_has(&packed.runtime(), sandbox.root().to_str().unwrap());
    }

    // Such a JDK, copied to another system, lacks the policy from the start.
    let run = sandbox.try_pack(args![jar, "--jdk", copy.dir]);
    assert!(run.stderr.contains("java.config (no such file is on this machine)"), "{}", run.stderr);
    assert_eq!(sandbox.run(sandbox.path("dist/settings/settings"), keys), without_policy);

    copy.write("conf/security/redhat/false/fips.properties", "include ../crypto-policies.properties");
    sandbox.try_pack(args![jar, "--jdk", copy.dir]).fails(1, "includes itself");
}

#[test]
fn no_setting_points_at_the_build_machines_files() {
    let sandbox = Sandbox::new();
    let jar = settings_jar(&sandbox);
    for jdk in Jdk::since(8) {
        let copy = JdkCopy::of(&jdk.dir, &sandbox, &format!("jdk-{}", jdk.feature));
        let pack_and_run = || {
            let packed = sandbox.pack(args![jar, "--jdk", copy.dir, "--add-modules", "java.logging"]);
            sandbox.run(packed.launcher, ["security.useSystemPropertiesFile"])
        };
        let before = pack_and_run();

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

        assert_eq!(pack_and_run(), before.replacen("null", "false", 1));
        let runtime = sandbox.path("dist/settings/jre");
        assert_no_file_has(&runtime, "/machine/");
        assert_eq!(sandbox.read(runtime.join(nss)), "name = NSS\nnssDbMode = noDb\n");
    }
}

#[test]
fn every_runtime_has_its_licence_and_says_where_its_source_is() {
    for jdk in Jdk::since(8) {
        let sandbox = Sandbox::new();
        let runtime = sandbox.pack(args![sandbox.hello(), "--jdk", jdk.dir]).runtime();
        for text in ["TERMS AND CONDITIONS FOR COPYING, DISTRIBUTION AND MODIFICATION", "\"CLASSPATH\" EXCEPTION"] {
            assert!(!files_with(&runtime, text).is_empty(), "no file has {text}");
        }

        let copy = JdkCopy::of(&runtime, &sandbox, "jdk");
        fs::remove_file(copy.dir.join("legal/SOURCE.md")).unwrap();
        copy.append("release", "SOURCE=\".:git:0123abcd\"\nSOURCE_REPO=\"https://ci:hunter2@example.org/jdk.git\"");
        let runtime = sandbox.pack(args![sandbox.hello(), "--jdk", copy.dir]).runtime();
        assert_eq!(files_with(&runtime, "https://example.org/jdk.git"), ["legal/SOURCE.md", "release"]);
        assert!(sandbox.read(runtime.join("release")).contains("\nSOURCE=\".:git:0123abcd\"\n"));
    }
}
