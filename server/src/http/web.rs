//! The web app, built by `build.rs` and held in the binary.

use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use include_dir::{Dir, include_dir};

use super::Host;

static FILES: Dir = include_dir!("$OUT_DIR/web/dist");

pub async fn serve(host: Host, uri: Uri) -> Response {
    let path = uri.path().trim_start_matches('/');
    // Vite names these by their content.
    let is_asset = path.starts_with("assets/");
    let Some(file) = FILES.get_file(path).or_else(|| FILES.get_file("index.html").filter(|_| !is_asset)) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    // Above all, nothing in an agent's reply can load anything from elsewhere. The editor and the terminal write styles.
    let policy = format!(
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; frame-src {1}://*.{0}:* {1}://{0}:*; object-src 'none'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
        host.name, host.scheme
    );
    let kind = mime_guess::from_path(file.path()).first_or_octet_stream();
    let headers = [
        (CONTENT_TYPE, kind.as_ref()),
        (CACHE_CONTROL, if is_asset { "max-age=31536000, immutable" } else { "no-cache" }),
        (CONTENT_SECURITY_POLICY, &policy),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "strict-origin"),
    ];
    // A preview that opens the app in a window gets no handle on it.
    (headers, [("cross-origin-opener-policy", "same-origin")], file.contents()).into_response()
}

/// What runs in every page of a preview.
pub fn page_script() -> Response {
    let script = FILES.get_file("page.js").map(|file| file.contents()).unwrap_or_default();
    ([(CONTENT_TYPE, "text/javascript"), (CACHE_CONTROL, "max-age=300")], script).into_response()
}
