use std::env;

fn main() {
    // The library path that `bin/java` has, by which a JNI library finds `libjawt`.
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        let java_8_arch = match env::var("CARGO_CFG_TARGET_ARCH").as_deref() {
            Ok("aarch64") => "aarch64",
            _ => "amd64",
        };
        println!("cargo::rustc-link-arg-bins=-Wl,-rpath,$ORIGIN/jre/lib:$ORIGIN/jre/lib/{java_8_arch}");
    }
    // Room for the load command of a signature, which the packager adds.
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "macos") {
        println!("cargo::rustc-link-arg-bins=-Wl,-headerpad,0x100");
    }
}
