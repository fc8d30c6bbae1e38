//! The Windows installer, under Wine and by its tables.

mod tables;
mod upgrades;

use std::process::Command;

use crate::support::servers::Wine;
use crate::support::{Jdk, Packed, Runnable, Sandbox, files_in, fingerprints, write_icon};

fn pack_with(sandbox: &Sandbox, rpack: &mut Command) -> Vec<Packed> {
    sandbox.outputs_of(rpack.arg("--jdk").arg(Jdk::named("windows-x64", 21).home))
}

fn pack(sandbox: &Sandbox, options: &[&str]) -> Vec<Packed> {
    pack_with(sandbox, sandbox.rpack().args(options))
}

#[test]
#[ignore = "needs Wine and msitools: run scripts/test"]
fn an_msi_installs_upgrades_and_is_removed() {
    let (sandbox, wine) = (Sandbox::new(), Wine::start());
    let name = "Ünï [Probe] & $x";
    write_icon(&sandbox.path("icon.png"));
    let build = |version: &str| {
        let options = [
            "--name",
            name,
            "--app-version",
            version,
            "--icon",
            "icon.png",
            "--file-association",
            "note::#1 [note]",
            "--url-scheme",
            "probe",
        ];
        pack(&sandbox, &[&[sandbox.probe(), "--format", "msi,dir"][..], &options].concat())
    };
    let msiexec = |action: &str, msi: &Packed| {
        wine.command(&sandbox, "msiexec").args([action, &Wine::path(&msi.path), "/qn"]).run()
    };
    let registry =
        |key: &str| wine.command(&sandbox, "reg").args(["query", &format!("HKCU\\{key}"), "/s"]).run().stdout;
    let home = wine.profile(&format!("AppData/Local/Programs/{name}"));
    let shortcuts = || {
        files_in(&wine.profile("AppData/Roaming"))
            .into_iter()
            .filter(|file| file.ends_with(&format!("{name}.lnk")))
            .count()
    };

    let old = build("0.9.0-SNAPSHOT");
    assert!(
        sandbox
            .command("msiinfo")
            .arg("export")
            .arg(&old[0].path)
            .arg("Property")
            .run()
            .ok()
            .contains(&format!("ProductName\t{name}\n"))
    );
    msiexec("/i", &old[0]).ok();
    let hashes = |folder| {
        fingerprints(folder)
            .into_iter()
            .map(|(file, print)| (file, print[print.len() - 64..].to_owned()))
            .collect::<Vec<_>>()
    };
    assert_eq!(hashes(&home), hashes(&old[1].path));
    assert!(shortcuts() == 1 && registry("Environment").contains("[Probe] & $x"));
    assert!(
        registry("Software\\Classes\\uni-probe-x.note").contains("#1 [note]")
            && registry("Software\\Classes\\probe").contains(".exe\" \"%1\"")
    );

    sandbox.write(home.join(format!("{name}.vmoptions")), "-Dmine=kept");
    let new = build("0.9.0");
    msiexec("/i", &new[0]).ok();
    assert_eq!(
        wine.command(&sandbox, home.join(format!("{name}.exe")))
            .args(["property", "rpack.app.version", "mine"])
            .run()
            .ok(),
        "0.9.0\nkept\n"
    );
    msiexec("/x", &new[0]).ok();
    assert!(!home.exists() && shortcuts() == 0 && !registry("Environment").contains("Probe"), "{:?}", files_in(&home));
}
