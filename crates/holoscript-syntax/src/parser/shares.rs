//! Parses a long list of items on several threads. Where one item ends is only guessed, so a share
//! counts only if the one before it ended just where it begins. The tree is the same either way.

use std::cell::Cell;

use chumsky::prelude::*;
use rayon::prelude::*;

use super::ahead::Ahead;
use super::item::{item, items};
use super::rules::{Failure, File, Reader, Rule, Shared, advance, ahead};
use crate::ast::Item;
use crate::token::Token;
use crate::token::TokenKind::{BraceClose, Word};

/// About half a millisecond's work.
const SHARE_TOKENS: usize = 8192;

/// A list of fewer tokens is not worth waking a thread for.
pub(super) const LONG_LIST: usize = 4 * SHARE_TOKENS;

struct Share {
    items: Vec<Item>,
    /// The tokens that they take.
    length: usize,
    failures: Vec<Failure>,
}

/// A whole list of items, which may be long.
pub(super) fn long_list<'a>(
    file: &'a File<'a>,
    item: Shared<'a, Item>,
) -> impl Rule<'a, Vec<Item>> {
    let shared = custom(move |input: &mut Reader<'a, '_>| Ok(read(file, input)));
    shared.then(items(file, item, |_| false)).map(|(mut all, mut rest)| {
        all.append(&mut rest);
        all
    })
}

/// Reads as many of the coming items as can be shared out, which may be none.
fn read(file: &File, input: &mut Reader) -> Vec<Item> {
    let (list, mut all) = (ahead(input), Vec::new());
    let Some((new_file, bounds)) = file.for_shares().zip(bounds(list)) else { return all };
    let parse = |ends: &[usize]| parse(&new_file(), list.skip(ends[0]), ends[1] - ends[0]);
    let shares: Vec<_> = bounds.par_windows(2).map(parse).collect();
    for (mut share, start) in shares.into_iter().zip(bounds) {
        let is_next = ahead(input).0.len() == list.0.len() - start;
        if !is_next || !file.admits_errors(share.failures.len()) {
            break;
        }
        all.append(&mut share.items);
        share.failures.into_iter().for_each(|failure| input.emit(failure));
        advance(input, share.length);
    }
    all
}

/// Where each share begins, and the last ends. `None` if one would have most of the list, which is
/// then better shared out further in.
fn bounds(list: Ahead) -> Option<Vec<usize>> {
    let (mut bounds, mut index) = (vec![0], 0);
    while !list.kind(index).is_closer() {
        let is_due = bounds.last().is_some_and(|start| index >= start + SHARE_TOKENS);
        // A word that goes on from a brace, such as `else`, is a keyword.
        let begins_item = list.kind(index) == Word && list.get(index).keyword.is_none();
        if is_due && begins_item && list.kind(index - 1) == BraceClose {
            bounds.push(index);
        }
        index = list.after(index);
    }
    bounds.push(index);
    let is_even = bounds.windows(2).all(|ends| ends[1] - ends[0] < index / 2);
    (index >= LONG_LIST && is_even).then_some(bounds)
}

/// The items that begin in the next `length` tokens.
fn parse<'a>(file: &'a File<'a>, from: Ahead<'a>, length: usize) -> Share {
    let is_end = move |next: Ahead| from.0.len() - next.0.len() >= length;
    let (read, rule) = (Cell::new((Vec::new(), 0)), items(file, item(file), is_end));
    let rule = rule.map_with(|items, extra| read.set((items, <[Token]>::len(extra.slice()))));
    let mut failures = rule.parse(from.0).into_errors();
    // The last is that more follows.
    failures.pop();
    let (items, length) = read.take();
    Share { items, length, failures }
}
