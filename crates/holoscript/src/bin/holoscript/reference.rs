//! `holoscript traits` and `holoscript explain`, which also write the manual's two reference pages.

use clap::Command;
use holoscript::TraitSchema;
use holoscript::scene::{Key, catalogue, near_misses, trait_name};
use miette::miette;

use crate::report::section;
use crate::terminal::{self, BOLD, DIM, safe};
use crate::{Outcome, Status};

#[derive(clap::Args)]
pub(crate) struct TraitsArgs {
    /// The trait to describe
    name: Option<String>,
    /// Print the manual's page
    #[arg(long)]
    markdown: bool,
}

#[derive(clap::Args)]
pub(crate) struct ExplainArgs {
    /// The code to explain, such as `second-hub`
    code: Option<String>,
    /// Print the manual's page
    #[arg(long)]
    markdown: bool,
}

/// Tells the arguments that name a trait or a code of their values, for a shell to complete.
pub(crate) fn with_names(command: Command) -> Command {
    let traits: Vec<_> = holoscript::engine().registry().names().map(str::to_owned).collect();
    let codes = holoscript::codes().map(|code| code.name.to_owned()).collect();
    let offer = |command: Command, id: &str, names: &Vec<String>| {
        command
            .mut_args(|arg| if arg.get_id() == id { arg.value_parser(names.clone()) } else { arg })
    };
    command
        .mut_subcommand("traits", |command| offer(command, "name", &traits))
        .mut_subcommand("explain", |command| offer(command, "code", &codes))
        .mut_subcommands(|command| offer(command, "skip", &traits))
}

fn first_sentence(doc: &str) -> String {
    let paragraph = doc.split("\n\n").next().unwrap_or_default().replace('\n', " ");
    paragraph.split_inclusive(". ").next().unwrap_or_default().trim().to_owned()
}

fn unknown<'a>(
    what: &str,
    written: &str,
    known: impl Iterator<Item = &'a str>,
    list: &str,
) -> miette::Report {
    let help = near_misses(written, known)
        .first()
        .map_or(format!("`holoscript {list}` lists them"), |meant| {
            format!("did you mean `{meant}`?")
        });
    miette!(help = help, "there is no {what} `{}`", safe(written))
}

fn keys(title: &str, keys: &[Key]) -> String {
    let entries = keys.iter().map(|key| {
        let [names, kind, default] = key.cells().map(|cell| cell.replace('`', ""));
        let default =
            if default.is_empty() || key.is_required { default } else { format!("= {default}") };
        format!("  {BOLD}{names}{BOLD:#} {default}  {DIM}{kind}{DIM:#}\n      {}\n", key.doc)
    });
    if keys.is_empty() {
        String::new()
    } else {
        format!("\n{BOLD}{title}{BOLD:#}\n{}", entries.collect::<String>())
    }
}

fn describe(schema: &TraitSchema) -> String {
    let mut text = format!(
        "{BOLD}@{}{BOLD:#}\n\n{}\n\n{}\n{}",
        schema.name,
        schema.doc,
        schema.role(),
        keys("Keys", &schema.keys)
    );
    text.extend(
        schema
            .writes
            .iter()
            .map(|board| keys(&format!("Fields of `{}`", board.name), &board.fields)),
    );
    for (title, is_incoming) in [("Events that it obeys", true), ("Events that it sends", false)] {
        let events =
            schema.events.iter().filter(|event| event.is_incoming == is_incoming).map(|event| {
                let data: Vec<_> = event.payload.iter().map(|key| &*key.name).collect();
                (format!("{} {{{}}}", event.name, data.join(", ")), event.doc.clone())
            });
        text += &section(title, &events.collect::<Vec<_>>(), 0);
    }
    text
}

pub(crate) fn traits(args: &TraitsArgs) -> Outcome {
    let engine = holoscript::engine();
    let registry = engine.registry();
    let page = |schema: &std::sync::Arc<TraitSchema>| {
        format!("\n## @{}\n\n{}", schema.name, schema.markdown())
    };
    let others = format!(
        "{} traits of other runtimes are known by name. They stay in the scene graph, and are not simulated.",
        catalogue::names().filter(|name| registry.get(name).is_none()).count()
    );
    let text = match args.name.as_deref().map(trait_name) {
        None if args.markdown => {
            format!(
                "# Traits\n\n`holoscript traits --markdown` writes this page.\n\n{others}\n{}",
                registry.iter().map(page).collect::<String>()
            )
        }
        None => {
            let rows: Vec<_> = registry
                .iter()
                .map(|schema| (format!("@{}", schema.name), first_sentence(&schema.doc)))
                .collect();
            format!(
                "{}\n{others}\n`holoscript traits NAME` describes one.\n",
                section("Simulated traits", &rows, 0).trim_start()
            )
        }
        Some(name) => match (registry.get(&name), catalogue::keys(&name)) {
            (Some(schema), _) if args.markdown => page(schema).trim_start().to_owned(),
            (Some(schema), _) => describe(schema),
            (None, Some(keys)) => {
                let keys = Some(keys.collect::<Vec<_>>().join(", "))
                    .filter(|keys| !keys.is_empty())
                    .map(|keys| format!("Its keys there: {keys}.\n"));
                format!(
                    "@{name} belongs to other runtimes. It stays in the scene graph, and is not simulated.\n{}",
                    keys.unwrap_or_default()
                )
            }
            (None, None) => {
                return Err(unknown(
                    "trait",
                    &name,
                    registry.names().chain(catalogue::names().map(|name| name as &str)),
                    "traits",
                ));
            }
        },
    };
    terminal::print(&text).map(|()| Status::Fine)
}

pub(crate) fn explain(args: &ExplainArgs) -> Outcome {
    let page = |code: &holoscript::syntax::Code| {
        format!("## {}\n\n*{}*. {}", code.name, code.severity.name(), code.explanation())
    };
    let text = match args.code.as_deref().map(|code| code.to_lowercase().replace('_', "-")) {
        None if args.markdown => {
            let opening = "# Diagnostics\n\n`holoscript explain --markdown` writes this page. `// holoscript: allow(code)` silences a warning for the next item.\n";
            [opening.to_owned()]
                .into_iter()
                .chain(holoscript::codes().map(page))
                .collect::<Vec<_>>()
                .join("\n")
        }
        None => {
            let rows: Vec<_> = holoscript::codes()
                .map(|code| (code.name.to_owned(), first_sentence(&code.explanation())))
                .collect();
            section("Diagnostic codes", &rows, 0).trim_start().to_owned()
        }
        Some(name) => {
            let code = holoscript::codes().find(|code| code.name == name);
            let code = code.ok_or_else(|| {
                unknown("code", &name, holoscript::codes().map(|code| code.name), "explain")
            })?;
            if args.markdown {
                page(code)
            } else {
                format!("{BOLD}{}[{name}]{BOLD:#}\n\n{}", code.severity.name(), code.explanation())
            }
        }
    };
    terminal::print(&text).map(|()| Status::Fine)
}
