//! The bytes of a save.

use holoscript_store::FormatError;
use holoscript_weather::Observation;
use loro::{ExportMode, LoroDoc};

use super::*;

/// An empty save that names a format.
pub(crate) fn of_format(format: u32) -> Vec<u8> {
    let doc = LoroDoc::new();
    doc.set_peer_id(1).unwrap();
    doc.get_map("holoscript_format").insert(&format.to_string(), true).unwrap();
    doc.export(ExportMode::Snapshot).unwrap()
}

/// What `format-1.loro` holds: one of everything.
fn specimen() -> Save {
    let observation = Observation {
        kind: Some(Kind::Fog),
        wind_direction: Some([0.0, 0.0, -1.0]),
        wind_speed: Some(2.5),
        temperature: Some(0.1),
        humidity: Some(0.9),
        cloud: None,
        visibility: Some(400.0),
    };
    let changes = [
        Change::Round { round: u64::MAX },
        Change::Set { kind: Kind::Rain },
        Change::SetImmediate { kind: Kind::Sandstorm },
        Change::Wind { direction: Some([1.0, 0.0, 0.3]), speed: None },
        Change::Time { time: 6.5 },
        Change::Temperature { temperature: -3.0 },
        Change::Observation(observation),
    ];
    let mut save = forced((0..).map(seconds).zip(changes));
    save.advance(Digest::of("World"), seconds(60));
    let rise = [0.0, -0.25, 1e-3, 2.0].into();
    save.add_relief(key("World/Hills"), &Relief { simulated: seconds(45), rise });
    for field in [Field::Position, Field::Rotation, Field::Scale] {
        let written = Written { at: seconds(50), json: "[1,2,3]".into() };
        save.add_value(key("World/Chest"), field, &written);
    }
    merged([&save, &state("loot", 55, r#"{"gems":["rubí\n"]}"#)])
}

#[test]
fn a_save_of_format_1_opens() {
    assert_eq!(Save::from_bytes(include_bytes!("format-1.loro")), Ok(specimen()));
}

#[test]
fn a_save_reads_back_as_it_was_written() {
    for save in [Save::default(), specimen()] {
        assert_eq!(Save::from_bytes(&save.to_bytes()), Ok(save));
    }
}

#[test]
fn saves_that_loro_itself_merges_read_as_their_merge() {
    let (saves, doc) = ([specimen(), eroded(90, 4, 0), state("loot", 2, "0")], LoroDoc::new());
    for save in &saves {
        doc.import(&save.to_bytes()).unwrap();
    }
    assert_eq!(Save::from_bytes(&doc.export(ExportMode::Snapshot).unwrap()), Ok(merged(&saves)));
}

#[test]
fn a_cut_or_altered_save_is_refused_or_reads_the_same() {
    let (save, bytes) = (specimen(), specimen().to_bytes());
    for index in 0..bytes.len() {
        assert!(matches!(Save::from_bytes(&bytes[..index]), Err(FormatError::Damaged(_))));
        let mut altered = bytes.clone();
        altered[index] ^= 1 << (index % 8);
        assert!(Save::from_bytes(&altered).ok().is_none_or(|read| read == save), "byte {index}");
    }
}

#[test]
fn a_newer_format_and_a_foreign_document_are_told_apart() {
    assert_eq!(Save::from_bytes(&of_format(1)), Ok(Save::default()));
    assert_eq!(Save::from_bytes(&of_format(2)), Err(FormatError::Newer(2)));
    let foreign = LoroDoc::new();
    foreign.get_text("notes").insert(0, "hello").unwrap();
    let foreign = foreign.export(ExportMode::Snapshot).unwrap();
    assert!(matches!(Save::from_bytes(&foreign), Err(FormatError::Damaged(_))));
}
