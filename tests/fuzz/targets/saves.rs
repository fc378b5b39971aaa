//! Any bytes are refused or are a save, which then survives being written and read again.
#![no_main]

use holoscript_store::{Replica, Save};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(save) = Save::from_bytes(bytes) {
        assert!(Save::from_bytes(&save.to_bytes()).is_ok_and(|again| again == save));
    }
    let _ = Replica::default().apply(bytes);
});
