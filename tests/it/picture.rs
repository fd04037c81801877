//! Draws coloured terminal output as an SVG.

use std::fmt::Write;

const FONT: &str = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";
const COLUMN: usize = 9;
const ROW: usize = 19;
const MARGIN: usize = 18;
const PLAIN: &str = "#d4d7dd";

pub fn of_terminal(output: &str) -> String {
    let (mut body, mut columns) = (String::new(), 0);
    let (mut colour, mut weight) = (PLAIN, "normal");
    for (row, line) in output.lines().enumerate() {
        let mut column = 0;
        for (index, part) in line.split("\x1b[").enumerate() {
            let (code, text) = if index == 0 { ("", part) } else { part.split_once('m').unwrap() };
            match code {
                "" => {}
                "0" => (colour, weight) = (PLAIN, "normal"),
                "1" => weight = "bold",
                "31" | "38;5;9" => colour = "#ff7b72",
                "34" | "36" => colour = "#56c8d8",
                _ => panic!("the picture has no colour for {code}"),
            }
            // Each run is pinned to its columns, so that any font keeps the marks under their words.
            let shown = text.trim();
            if !shown.is_empty() {
                let x = MARGIN + COLUMN * (column + text.len() - text.trim_start().len());
                let (y, length) = (MARGIN + ROW * row + 14, COLUMN * shown.chars().count());
                let shown = shown.replace('&', "&amp;").replace('<', "&lt;");
                let place = format!(r#"x="{x}" y="{y}" textLength="{length}""#);
                let look = format!(r#"fill="{colour}" font-weight="{weight}""#);
                writeln!(body, "<text {place} {look}>{shown}</text>").unwrap();
            }
            column += text.chars().count();
        }
        columns = columns.max(column);
    }
    let (width, height) =
        (2 * MARGIN + COLUMN * columns, 2 * MARGIN + ROW * output.lines().count());
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<rect width="{width}" height="{height}" rx="8" fill="#1c1f26"/>
<g font-family="{FONT}" font-size="15" xml:space="preserve">
{body}</g>
</svg>
"##
    )
}
