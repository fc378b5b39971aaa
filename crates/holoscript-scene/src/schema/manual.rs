//! A trait's page of the manual, from its declaration.

use super::{Key, TraitSchema};
use crate::Data;

impl Key {
    /// Its names, its type and its default, as the cells of a table.
    pub fn cells(&self) -> [String; 3] {
        let names: Vec<_> = self.names().map(|name| format!("`{name}`")).collect();
        let default = match self.default.data {
            _ if self.is_required => "required".to_owned(),
            Data::Null => String::new(),
            _ => format!("`{}`", self.default),
        };
        [names.join(", "), self.describe(), default]
    }
}

fn table(heading: &str, keys: &[Key]) -> String {
    let rows = keys.iter().map(|key| {
        let cells = key
            .cells()
            .into_iter()
            .chain([key.doc.clone()])
            .map(|cell| cell.replace('|', "\\|").replace('\n', " "));
        format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "))
    });
    if keys.is_empty() {
        String::new()
    } else {
        format!(
            "\n| {heading} | Type | Default | Meaning |\n|---|---|---|---|\n{}",
            rows.collect::<String>()
        )
    }
}

impl TraitSchema {
    /// One line on its place in a tick: its priority, and what it reads and writes.
    pub fn role(&self) -> String {
        let aliases = self.aliases.iter().map(|alias| format!("Also written `@{alias}`."));
        let reads = self.reads.iter().map(|read| {
            let fields: Vec<_> = read.fields.iter().map(|field| format!("`{field}`")).collect();
            let verb = if read.is_required { "Needs" } else { "Reads" };
            if fields.is_empty() {
                format!("{verb} `{}`.", read.board)
            } else {
                format!("{verb} `{}`: {}.", read.board, fields.join(", "))
            }
        });
        let writes = self.writes.iter().map(|board| format!("Writes `{}`.", board.name));
        aliases
            .chain([format!("Priority {}.", self.priority)])
            .chain(reads)
            .chain(writes)
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Its whole documentation, as Markdown with no heading.
    pub fn markdown(&self) -> String {
        let mut page = format!("{}\n\n{}\n{}", self.doc, self.role(), table("Key", &self.keys));
        if let Some(board) = &self.writes {
            page += &table(&format!("Field of `{}`", board.name), &board.fields);
            page.extend(board.methods.iter().map(|method| format!("\n{}\n", method.1)));
        }
        if !self.events.is_empty() {
            page += "\n| Event | | Data | Meaning |\n|---|---|---|---|\n";
        }
        for event in &self.events {
            let data: Vec<_> = event.payload.iter().map(|key| format!("`{}`", key.name)).collect();
            let direction = if event.is_incoming { "obeys" } else { "sends" };
            page += &format!(
                "| `{}` | {direction} | {} | {} |\n",
                event.name,
                data.join(", "),
                event.doc
            );
        }
        page
    }
}
