//! Saves on disk.

use std::fs;
use std::path::Path;

use holoscript_store::{Checkpoints, FileError, SaveFile};
use tempfile::TempDir;

use super::*;

fn place() -> (TempDir, SaveFile) {
    let folder = tempfile::tempdir().unwrap();
    let file = SaveFile::beside(&folder.path().join("world.holo"));
    (folder, file)
}

#[test]
fn a_save_lies_beside_its_source() {
    let file = SaveFile::beside(Path::new("maps/island.holo"));
    assert_eq!(file.path(), Path::new("maps/.holoscript/island.holo.loro"));
}

#[test]
fn writers_at_once_lose_nothing() {
    let (_folder, file) = place();
    std::thread::scope(|scope| {
        for writer in 0..4 {
            let write = |name: String| drop(file.merge(&state(&name, 0, "1")).unwrap());
            scope.spawn(move || (0..10).map(|turn| format!("{writer}.{turn}")).for_each(write));
        }
    });
    assert_eq!(file.read().unwrap().unwrap().values().count(), 40);
}

#[test]
fn checkpoints_do_not_grow_the_file() {
    let (_folder, file) = place();
    for checkpoint in 0..20 {
        file.merge(&eroded(checkpoint, 256 * 256, checkpoint as u64)).unwrap();
        assert!(file.path().metadata().unwrap().len() < 256 * 256 * 4 + 1000);
    }
}

#[test]
fn a_damaged_or_newer_save_is_left_untouched() {
    let (_folder, file) = place();
    let whole = file.merge(&eroded(1, 100, 0)).unwrap().to_bytes();
    for bytes in [&whole[..whole.len() / 2], &[], &format::of_format(2)] {
        fs::write(file.path(), bytes).unwrap();
        assert!(matches!(file.merge(&Save::default()), Err(FileError::Format { .. })));
        assert_eq!(fs::read(file.path()).unwrap(), bytes);
    }
}

#[test]
fn a_place_that_cannot_be_written_is_found_at_the_start() {
    let (folder, file) = place();
    fs::write(folder.path().join(".holoscript"), "in the way").unwrap();
    assert!(file.read().unwrap().is_none());
    assert!(matches!(Checkpoints::start(file), Err(FileError::Write { .. })));
    assert!(matches!(SaveFile::new(folder.path()).back_up(), Err(FileError::Write { .. })));
}

#[test]
fn backups_are_numbered_and_none_is_overwritten() {
    let (_folder, file) = place();
    assert_eq!(file.back_up().unwrap(), None);
    for number in 1..=2 {
        let save = file.merge(&eroded(number, 4, 0)).unwrap();
        let backup = file.back_up().unwrap().unwrap();
        assert!(backup.ends_with(format!("world.holo.loro.{number}")));
        assert_eq!(SaveFile::new(backup).read().unwrap(), Some(save));
        assert_eq!(file.read().unwrap(), None);
    }
}

#[test]
#[cfg(unix)]
fn a_linked_save_is_still_linked_after_a_backup() {
    let (folder, file) = place();
    file.merge(&state("gold", 1, "5")).unwrap();
    let link = SaveFile::new(folder.path().join("link.loro"));
    std::os::unix::fs::symlink(".holoscript/world.holo.loro", link.path()).unwrap();
    assert!(link.back_up().unwrap().unwrap().ends_with(".holoscript/world.holo.loro.1"));
    let fresh = link.merge(&state("open", 2, "true")).unwrap();
    assert!(link.path().is_symlink());
    assert_eq!(file.read().unwrap(), Some(fresh));
}

#[test]
fn what_a_failed_checkpoint_left_out_goes_in_with_the_next() {
    let (_folder, file) = place();
    let (first, last) = (state("gold", 1, "5"), state("open", 2, "true"));
    let checkpoints = Checkpoints::start(file.clone()).unwrap();
    fs::create_dir(file.path()).unwrap();
    checkpoints.submit(first.clone());
    let outcome = std::iter::repeat_with(|| checkpoints.poll()).flatten().next().unwrap();
    assert!(matches!(outcome, Err(FileError::Write { .. })));
    fs::remove_dir(file.path()).unwrap();
    checkpoints.finish(last.clone()).unwrap();
    assert_eq!(file.read().unwrap(), Some(merged([&first, &last])));
}
