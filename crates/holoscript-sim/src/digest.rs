//! Feeds a solver's state to a hasher, as the same bytes on every machine.

use std::hash::Hasher;

/// Adding zero turns -0 into 0: which of them `min` and `max` return depends on the CPU.
pub(crate) fn hash_floats(values: &[f32], hasher: &mut impl Hasher) {
    let mut buffer = [[0; 4]; 256];
    for chunk in values.chunks(buffer.len()) {
        for (bytes, value) in buffer.iter_mut().zip(chunk) {
            *bytes = (value + 0.0).to_le_bytes();
        }
        hasher.write(buffer[..chunk.len()].as_flattened());
    }
}
