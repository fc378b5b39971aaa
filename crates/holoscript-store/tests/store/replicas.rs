//! Live peers that exchange Loro updates.

use holoscript_store::{Applied, FormatError, Replica, Version};

use super::*;

fn pull(to: &mut Replica, from: &Replica) {
    let version = Version::from_bytes(&to.version().to_bytes()).unwrap();
    assert_eq!(to.apply(&from.updates(&version)), Ok(Applied::Whole));
}

#[test]
fn peers_converge_though_updates_are_late_doubled_or_lost_and_histories_are_cut() {
    for seed in 0..12 {
        let mut dice = Dice::new(seed);
        let mut peers = [(); 3].map(|()| Replica::default());
        let (mut expected, mut mail) = (Save::default(), Vec::new());
        for step in 0..150 {
            let (peer, other) = (dice.below(3) as usize, dice.below(3) as usize);
            match dice.below(4) {
                0 => mail.push(peers[peer].updates(&peers[other].version())),
                1 if !mail.is_empty() => {
                    peers[peer].apply(&mail[dice.below(mail.len() as u64) as usize]).unwrap();
                }
                choice => {
                    let edit = if choice == 2 { eroded(step, 50_000, seed) } else { dice.edit(4) };
                    peers[peer].record(&edit);
                    expected.merge(&edit);
                }
            }
        }
        let [server, clients @ ..] = &mut peers;
        for _ in 0..2 {
            for client in &mut *clients {
                pull(server, client);
                pull(client, server);
            }
        }
        assert!(peers.iter().all(|peer| *peer.save() == expected), "seed {seed}");
    }
}

#[test]
fn a_snapshot_follows_the_size_of_the_save_however_long_the_replica_runs() {
    let (mut server, mut client) = (Replica::default(), Replica::default());
    for checkpoint in 0..60 {
        server.record(&eroded(checkpoint, 256 * 256, checkpoint as u64));
        pull(&mut client, &server);
        assert!(client.snapshot().len().max(server.snapshot().len()) < 3 << 20);
    }
    assert_eq!(Save::from_bytes(&client.snapshot()).unwrap(), eroded(59, 256 * 256, 59));
}

#[test]
fn an_update_holds_only_what_is_new_and_waits_for_what_it_builds_on() {
    let (mut server, mut client) = (Replica::default(), Replica::default());
    server.record(&eroded(1, 10_000, 0));
    let (snapshot, version) = (server.snapshot(), server.version());
    server.record(&state("gold", 1, "5"));
    let update = server.updates(&version);
    assert!(update.len() < 500, "{}", update.len());
    assert_eq!(client.apply(&update), Ok(Applied::Waiting));
    assert_eq!(client.apply(&snapshot), Ok(Applied::Whole));
    assert_eq!(client.save(), server.save());
}

#[test]
fn an_update_that_was_under_way_when_the_history_was_cut_still_counts() {
    let (mut server, mut client) = (Replica::default(), Replica::default());
    pull(&mut client, &server);
    client.record(&state("gold", 1, "5"));
    let parting = client.updates(&server.version());
    (0..12).for_each(|checkpoint| server.record(&eroded(checkpoint, 256 * 256, 0)));
    assert!(server.snapshot().len() < 2 << 20, "the history was not cut");
    assert_eq!(server.apply(&parting), Ok(Applied::Whole));
    assert_eq!(server.save().values().count(), 1);
}

#[test]
fn refused_bytes_leave_a_replica_as_it_was() {
    let mut replica = Replica::default();
    replica.record(&state("gold", 1, "5"));
    let version = replica.version();
    assert_eq!(replica.apply(&format::of_format(2)), Err(FormatError::Newer(2)));
    assert!(matches!(replica.apply(b"hello"), Err(FormatError::Damaged(_))));
    assert_eq!(replica.version(), version);
    assert_eq!(replica.apply(&state("open", 1, "true").to_bytes()), Ok(Applied::Whole));
    assert_eq!(Save::from_bytes(&replica.snapshot()).unwrap().values().count(), 2);
}
