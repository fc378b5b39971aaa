//! Any bytes are refused or are a save, which survives being written again and gives a sky.
#![no_main]

use holoscript_store::{Replica, Save};
use holoscript_weather::{Clock, Settings, Sky};
use loro::{ExportMode, LoroDoc, LoroValue};

/// A sound document with the pieces of `bytes` as its entries. Checksums stop nearly all else.
fn sealed(bytes: &[u8]) -> Vec<u8> {
    let doc = LoroDoc::new();
    doc.get_map("holoscript_format").insert("1", true).unwrap();
    for entry in bytes.split(|&byte| byte == 0x0c) {
        let name = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(entry));
        doc.get_map("entries").insert(&name, LoroValue::from(entry.to_vec())).unwrap();
    }
    doc.export(ExportMode::all_updates()).unwrap()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for bytes in [bytes, &sealed(bytes)] {
        let _ = Replica::default().apply(bytes);
        let Ok(save) = Save::from_bytes(bytes) else { continue };
        assert!(Save::from_bytes(&save.to_bytes()).is_ok_and(|again| again == save));
        let mut sky = Sky::new(Settings::default());
        save.changes().for_each(|(_, forced)| _ = sky.force(forced.at, forced.change));
        for (_, clock) in save.clocks() {
            sky.moment(clock + Clock::SECOND);
        }
    }
});
