mod conversation;
mod lifecycle;
mod reading;
mod tree;

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(reading::list_chats, conversation::start_chat))
        .routes(routes!(reading::follow_chats))
        .routes(routes!(reading::show_chat))
        .routes(routes!(reading::follow_events))
        .routes(routes!(conversation::send_message))
        .routes(routes!(conversation::answer_card))
        .routes(routes!(conversation::stop_chat))
        .routes(routes!(tree::show_diff))
        .routes(routes!(tree::exec))
        .routes(routes!(lifecycle::archive_chat))
        .routes(routes!(lifecycle::restore_chat))
        .routes(routes!(lifecycle::rewind_chat))
        .routes(routes!(lifecycle::fork_chat))
}
