use std::time::Duration;

use croner::parser::{CronParser, Seconds, Year};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use toyon_proto::api::TriggerSettings;

use crate::app::App;
use crate::error::{Error, Result};
use crate::store::{TriggerRow, now};

/// The clock is read this often, since a timer does not count the time that a machine is suspended.
const TICK: Duration = Duration::from_secs(5);

/// Its first time after `after`. Nothing for a webhook, or while it is paused.
pub fn next(settings: &TriggerSettings, after: i64) -> Result<Option<i64>> {
    let Some(schedule) = &settings.schedule else { return Ok(None) };
    let zone = settings.time_zone.as_deref().map_or(Ok(TimeZone::UTC), TimeZone::get);
    let zone =
        zone.map_err(|_| Error::Invalid("This server knows no such time zone. Give one like Europe/Paris.".into()))?;
    let invalid =
        |error| Error::Invalid(format!("A schedule is five fields of cron, such as \"0 9 * * 1-5\". {error}"));
    let cron = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed).build().parse(schedule);
    let after = Timestamp::from_second(after / 1000).map_err(anyhow::Error::new)?.to_zoned_datetime(zone);
    let next = cron.and_then(|cron| cron.find_next_occurrence(&after, false)).map_err(invalid)?;
    Ok(Some(next.timestamp().as_millisecond()).filter(|_| settings.paused != Some(true)))
}

/// Times that passed while the server was down make one run together.
pub async fn run(app: App) {
    loop {
        tokio::time::sleep(TICK).await;
        for trigger in app.store.triggers().await.unwrap_or_default() {
            if let Some(due) = trigger.next_at.filter(|due| *due <= now()) {
                tokio::spawn(fire(app.clone(), trigger, due));
            }
        }
    }
}

/// It is moved on only afterwards, so a crash neither loses nor repeats a run.
async fn fire(app: App, trigger: TriggerRow, due: i64) {
    let Some(_only_one) = app.locks.try_lock("schedule", &trigger.id) else { return };
    let note = format!("It was due at {}.", Timestamp::from_millisecond(due).unwrap_or_default());
    if let Err(error) = super::fire(&app, &trigger, &due.to_string(), note).await {
        tracing::warn!(trigger = trigger.id, "no chat was started: {error}");
    }
    let _ = app.store.reschedule(&trigger.id, due, next(&trigger.settings, now()).unwrap_or_default()).await;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn following(schedule: &str, zone: &str, after: &str) -> Result<String> {
        let settings =
            serde_json::json!({ "name": "", "project": "", "text": "", "schedule": schedule, "time_zone": zone });
        let next =
            next(&serde_json::from_value(settings).unwrap(), after.parse::<Timestamp>().unwrap().as_millisecond())?;
        Ok(Timestamp::from_millisecond(next.unwrap()).unwrap().to_string())
    }

    #[test]
    fn a_daily_time_comes_once_on_the_days_that_clocks_change() {
        let daily = |after| following("30 2 * * *", "Europe/Paris", after).unwrap();
        assert_eq!(daily("2027-03-27T01:30:00.5Z"), "2027-03-28T01:00:00Z");
        assert_eq!(daily("2027-10-30T00:30:04Z"), "2027-10-31T00:30:00Z");
        assert_eq!(daily("2027-10-31T00:30:04Z"), "2027-11-01T01:30:00Z");
    }

    #[test]
    fn what_is_no_schedule_or_never_comes_is_refused() {
        for (schedule, zone) in [("", "UTC"), ("* * * * * *", "UTC"), ("0 0 30 2 *", "UTC"), ("0 0 * * *", "Paris")] {
            assert!(following(schedule, zone, "2027-01-01T00:00:00Z").is_err(), "{schedule} in {zone}");
        }
    }
}
