//! Runs a simulation as other machines would: on each vector width, and on several thread counts.

use std::hash::{DefaultHasher, Hash, Hasher};

use holoscript_sim::Width;

pub(crate) fn digest(state: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    state.hash(&mut hasher);
    hasher.finish()
}

pub(crate) fn assert_same_bits_on_all<T: Hash + Send>(simulate: impl Fn(Width) -> T + Sync) {
    let run = |threads, width| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        digest(&pool.install(|| simulate(width)))
    };
    let expected = run(1, Width::best());
    for threads in [2, 5] {
        assert_eq!(run(threads, Width::best()), expected, "{threads} threads");
    }
    for width in Width::available().into_iter().skip(1) {
        assert_eq!(run(1, width), expected, "{}", width.name());
    }
}
