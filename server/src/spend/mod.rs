//! What model requests cost, and the budgets that they must fit.

mod ledger;
mod meter;
mod prices;
pub mod routes;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use toyon_proto::event::Budget;

pub use self::ledger::{Ledger, Tab};
pub use self::meter::{BYTES_PER_TOKEN, Meter, Reading};
pub use self::prices::Price;
use crate::app::App;
use crate::store::Chat;

/// When this calendar month began and when it ends, in UTC.
fn month() -> (i64, i64) {
    let today = Timestamp::now().to_zoned_datetime(TimeZone::UTC).date();
    let start =
        |date: jiff::civil::Date| date.to_zoned_datetime(TimeZone::UTC).expect("in range").timestamp().as_millisecond();
    (start(today.first_of_month()), start(today.last_of_month().tomorrow().expect("in range")))
}

fn chat_budget(app: &App, chat: &Chat) -> Budget {
    chat.status.budget.unwrap_or(app.config.budgets.chat)
}

async fn user_budget(app: &App, user: &str) -> sqlx::Result<Budget> {
    Ok(app.store.user_budget(user).await?.unwrap_or(app.config.budgets.user))
}
