//! Prints a crate's public items, one a line, from the rustdoc JSON that its argument names.

use std::error::Error;

/// Auto traits that stable Rust cannot name, or that follow from having no interior mutability.
const UNLISTED: [&str; 3] = ["::Freeze for ", "Unpin for ", "UnwindSafe for "];

fn main() -> Result<(), Box<dyn Error>> {
    let json = std::env::args_os().nth(1).ok_or("usage: list-api JSON")?;
    let builder = public_api::Builder::from_rustdoc_json(json);
    let api = builder.omit_blanket_impls(true).build()?;
    let lines = api.items().map(ToString::to_string);
    for line in lines.filter(|line| !UNLISTED.iter().any(|name| line.contains(name))) {
        println!("{line}");
    }
    Ok(())
}
