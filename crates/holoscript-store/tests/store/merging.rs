//! The laws of the merge, and the bound on a save's size.

use super::*;

#[test]
fn three_peers_merge_to_one_result_in_any_order_and_any_number_of_times() {
    for seed in 0..100 {
        let mut dice = Dice::new(seed);
        let (mut peers, mut edits) = ([(); 3].map(|()| Save::default()), Vec::new());
        for _ in 0..40 {
            let (peer, other) = (dice.below(3) as usize, dice.below(3) as usize);
            if dice.below(4) == 0 {
                // Writing a save drops its history, so each peer is compacted at times of its own.
                let compacted = Save::from_bytes(&peers[other].to_bytes()).unwrap();
                peers[peer].merge(&compacted);
            } else {
                let edit = dice.edit(4);
                peers[peer].merge(&edit);
                edits.push(edit);
            }
        }
        let ([a, b, c], expected) = (&peers, merged(edits.iter().rev()));
        for order in [[a, b, c], [a, c, b], [b, a, c], [b, c, a], [c, a, b], [c, b, a]] {
            assert_eq!(merged(order), expected, "seed {seed}");
            assert_eq!(merged([order[0], &merged([order[1], order[2]])]), expected);
            assert_eq!(merged(order.into_iter().chain(order)), expected);
        }
    }
}

#[test]
fn the_terrain_that_was_simulated_furthest_wins_whole() {
    let (short, long) = (eroded(60, 16, 1), eroded(90, 16, 2));
    assert_eq!(merged([&short, &long]), long);
    assert_eq!(merged([&long, &short, &long]), long);
}

#[test]
fn state_merges_key_by_key_and_the_later_value_wins() {
    let ours = merged([&state("gold", 9, "1"), &state("open", 2, "true")]);
    let theirs = merged([&state("gold", 3, "7"), &state("open", 5, "false")]);
    let expected = merged([&state("gold", 9, "1"), &state("open", 5, "false")]);
    assert_eq!(merged([&ours, &theirs]), expected);
}

#[test]
fn an_entry_of_another_digest_is_kept_apart() {
    let edited = Key { digest: Digest::of("taller"), ..key("World/Hills") };
    let mut save = eroded(60, 4, 0);
    assert_eq!(save.relief(&edited), None);
    save.add_relief(edited, &Relief { simulated: seconds(99), rise: [0.0].into() });
    assert_eq!(save.relief(&key("World/Hills")).unwrap().simulated, seconds(60));
}

#[test]
fn a_flood_of_one_change_is_bounded_and_pushes_out_no_other() {
    let flood = |ticks: std::ops::Range<i64>| {
        forced(ticks.map(|tick| (seconds(tick), Change::Set { kind: Kind::Rain })))
    };
    let cold = forced([(seconds(1), Change::Temperature { temperature: -5.0 })]);
    let (early, middle, late) = (flood(0..3000), flood(2000..4000), flood(3500..5000));
    let all = merged([&cold, &late, &early, &middle]);
    assert_eq!(all, merged([&merged([&early, &middle]), &merged([&late, &cold])]));
    assert_eq!(all, merged([&cold, &flood(5000 - Save::CHANGES_KEPT as i64..5000)]));
    assert_eq!(all.forced(&key("World")).count(), Save::CHANGES_KEPT + 1);
}
