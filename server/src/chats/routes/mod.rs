mod conversation;
mod direction;
mod lifecycle;
mod people;
mod personal;
mod reading;

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(reading::list_chats, conversation::start_chat))
        .routes(routes!(reading::follow_chats))
        .routes(routes!(reading::show_chat))
        .routes(routes!(reading::list_origins))
        .routes(routes!(reading::follow_events))
        .routes(routes!(reading::read_page))
        .routes(routes!(conversation::send_message))
        .routes(routes!(conversation::answer_card))
        .routes(routes!(conversation::stop_chat))
        .routes(routes!(conversation::move_message, conversation::withdraw_message))
        .routes(routes!(conversation::run_shell))
        .routes(routes!(people::share_chat))
        .routes(routes!(people::offer_chat, people::end_offer))
        .routes(routes!(people::take_over_chat))
        .routes(routes!(personal::mark_read))
        .routes(routes!(personal::show_draft, personal::save_draft))
        .routes(routes!(lifecycle::rename_chat))
        .routes(routes!(lifecycle::wake_chat))
        .routes(routes!(lifecycle::archive_chat))
        .routes(routes!(lifecycle::restore_chat))
        .routes(routes!(lifecycle::rewind_chat))
        .routes(routes!(lifecycle::undo_rewind))
        .routes(routes!(lifecycle::fork_chat))
        .routes(routes!(lifecycle::combine_chats))
        .routes(routes!(direction::set_mode))
        .routes(routes!(direction::approve_plan))
        .routes(routes!(direction::answer_proposal))
        .routes(routes!(direction::resume_chat))
}
