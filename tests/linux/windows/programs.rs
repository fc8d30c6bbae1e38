//! Checks the programs of a Windows app by their bytes.

use std::fs;
use std::path::Path;

use object::pe::{IMAGE_SUBSYSTEM_WINDOWS_CUI, IMAGE_SUBSYSTEM_WINDOWS_GUI};
use object::read::pe::PeFile64;
use object::{LittleEndian, Object};

use crate::support::wine::pack_for_windows;
use crate::support::{Sandbox, contains, files_in, write_icon};

fn is_part_of_windows(library: &str) -> bool {
    const SYSTEM: &str = "advapi32 bcrypt comctl32 comdlg32 crypt32 dbghelp dsound gdi32 imm32 iphlpapi kernel32 \
        mswsock ncrypt netapi32 ntdll ole32 oleaut32 powrprof psapi secur32 shell32 shlwapi ucrtbase user32 userenv \
        version winhttp winmm winscard winspool ws2_32 wsock32";
    let stem = library.split('.').next().unwrap();
    library.starts_with("api-ms-") || SYSTEM.split(' ').any(|name| name == stem)
}

/// The launchers may import only from Windows, and the runtime's files also from one another.
fn assert_every_import_is_there(app_home: &Path) {
    let files = files_in(app_home);
    let is_shipped = |library: &str| files.iter().any(|file| file.to_lowercase().ends_with(&format!("/{library}")));
    for file in files.iter().filter(|file| file.ends_with(".dll") || file.ends_with(".exe")) {
        let bytes = fs::read(app_home.join(file)).unwrap();
        for import in object::File::parse(&*bytes).unwrap().imports().unwrap() {
            let library = String::from_utf8_lossy(import.unwrap().library()).to_lowercase();
            let is_in_runtime = file.starts_with("jre/") && is_shipped(&library);
            assert!(is_in_runtime || is_part_of_windows(&library), "{file}: {library}");
        }
    }
}

#[test]
#[ignore = "needs a Windows JDK: run scripts/test"]
fn the_exe_has_its_resources_and_needs_nothing_that_windows_lacks() {
    let sandbox = Sandbox::new();
    write_icon(&sandbox.path("icon.png"));
    let options = [sandbox.hello(), "--gui", "--icon", "icon.png", "--vendor", "Ünï & Co", "--add-modules", "java.se"];
    let app_home = &pack_for_windows(&sandbox, options)[0].path;
    assert_every_import_is_there(app_home);

    let vendor: Vec<u8> = "Ünï & Co".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, subsystem) in
        [("hello.exe", IMAGE_SUBSYSTEM_WINDOWS_GUI), ("hello-console.exe", IMAGE_SUBSYSTEM_WINDOWS_CUI)]
    {
        let bytes = fs::read(app_home.join(name)).unwrap();
        let program = PeFile64::parse(&*bytes).unwrap();
        assert_eq!(program.nt_headers().optional_header.subsystem.get(LittleEndian), subsystem);
        assert!(!contains(&bytes, "activeCodePage"));
        assert!(contains(&bytes, "PerMonitorV2"));
        assert!(contains(&bytes, b"\x89PNG"));
        assert!(contains(&bytes, &vendor));
    }
}
