mod changes;
mod files;
mod processes;

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(changes::show_diff))
        .routes(routes!(changes::list_turns))
        .routes(routes!(changes::list_commits))
        .routes(routes!(changes::revert_files))
        .routes(routes!(files::list_files))
        .routes(routes!(files::show_file, files::save_file))
        .routes(routes!(files::download_file))
        .routes(routes!(files::search_files))
        .routes(routes!(files::show_design))
        .routes(routes!(processes::exec))
        .routes(routes!(processes::restart_servers))
        .routes(routes!(processes::list_terminals, processes::open_terminal))
        .routes(routes!(processes::attach_terminal, processes::close_terminal))
}
