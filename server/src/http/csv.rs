//! Exports for spreadsheets.

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt, TryStreamExt};

/// `pages` follow a row of `titles`.
pub fn download<const N: usize>(
    name: &str,
    titles: [&str; N],
    pages: impl Stream<Item = sqlx::Result<Vec<[String; N]>>> + Send + 'static,
) -> Response {
    // Without the mark, Excel does not read it as UTF-8.
    let head = ["\u{feff}".as_bytes(), &lines(vec![titles.map(String::from)])].concat();
    let body = Body::from_stream(futures::stream::iter([Ok(head)]).chain(pages.map_ok(lines)));
    let disposition = format!("attachment; filename=\"{name}.csv\"");
    ([(CONTENT_TYPE, "text/csv; charset=utf-8"), (CONTENT_DISPOSITION, &disposition)], body).into_response()
}

/// All text is quoted, since some spreadsheets also split at a semicolon.
fn lines<const N: usize>(rows: Vec<[String; N]>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.map(as_text)).expect("it is written to memory");
    }
    writer.into_inner().expect("it is written to memory")
}

fn as_text(cell: String) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{cell}") } else { cell }
}
