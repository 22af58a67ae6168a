//! What happens round the program must not cost its output: a closed pipe, a hangup, links and permissions.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use crate::support::{Folder, Running, oval, wait_until};

#[test]
fn every_file_is_written_though_nobody_reads_what_is_printed() {
    let folder = Folder::default();
    folder.save("hero.png", oval(16, 16));
    let profile = "profile --validate --size 16x16 --technique discard --samples 1 --json a --csv b --html c";
    for line in [profile, "render --validate hero.png --eye 1,2,3 -o d.png", "report a a -o e"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = folder.command(line);
        let status = command.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert!(status.success(), "{line}: {status}");
    }
    assert_eq!(folder.names(), ["a", "b", "c", "d.png", "e", "hero.png"]);
}

#[test]
fn a_hangup_ends_a_render_unless_it_runs_under_nohup() {
    for (start, status, left) in [("env", 130, &[][..]), ("nohup", 0, &["out.apng"])] {
        let folder = Folder::default();
        let mut command = Command::new(start);
        command.args((start == "env").then_some("--default-signal=HUP")).arg(env!("CARGO_BIN_EXE_dissolve"));
        command.args("render --validate --size 64x64 --frames 300 -o out.apng".split(' ')).current_dir(folder.path(""));
        let program = Running::start(&mut command);
        wait_until("the output to be reserved", || !folder.names().is_empty());
        assert!(
            Running::start(Command::new("kill").args(["-HUP", &program.id().to_string()])).finish().status.success()
        );
        assert_eq!(program.finish().status.code(), Some(status), "{start}");
        assert_eq!(folder.names(), left);
    }
}

#[test]
fn a_sequence_keeps_its_older_frames_permissions_and_writes_through_links() {
    let folder = Folder::default();
    folder.save("hero.png", oval(16, 16));
    fs::set_permissions(folder.write("f0.png", "older"), fs::Permissions::from_mode(0o600)).unwrap();
    folder.write("game/one.png", "older");
    symlink("game/one.png", folder.path("f1.png")).unwrap();
    symlink("game/not yet.png", folder.path("f2.png")).unwrap();
    folder.render("hero.png --frames 3 -o f%d.png");
    assert_eq!(fs::metadata(folder.path("f0.png")).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(folder.path("f1.png").is_symlink() && folder.path("f2.png").is_symlink());
    assert!(["f0.png", "game/one.png", "game/not yet.png"].iter().all(|name| folder.image(name).width() == 16));
    assert_eq!(folder.names().len(), 7, "{:?}", folder.names());
}

#[test]
fn a_percent_sign_before_a_word_is_only_part_of_a_name() {
    let folder = Folder::default();
    folder.render("--size 16x16 -o 50%done.png");
    assert_eq!(folder.names(), ["50%done.png"]);
}
