//! Running totals. A request reserves its share before it is sent, so parallel ones cannot overrun a budget together.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};

use tokio::sync::{Notify, oneshot};
use toyon_proto::event::{Budget, Pause, PauseReason};

use super::{Reading, chat_budget, month, prices, user_budget};
use crate::app::App;
use crate::store::{Chat, Pricing, Request, Tokens, now};

/// The output that is reserved at first. A longer reply reserves more as it goes.
const USUAL_OUTPUT_TOKENS: u64 = 1024;

#[derive(Default)]
pub struct Ledger {
    /// By chat, and by user and month.
    totals: Mutex<HashMap<String, Totals>>,
    settled: Notify,
}

/// Tokens, and millionths of a dollar.
type Amount = [u64; 2];

#[derive(Default)]
struct Totals {
    spent: Amount,
    reserved: Amount,
}

struct Scope {
    key: String,
    budget: Budget,
    /// The month's end, for a user.
    until: Option<i64>,
}

impl Scope {
    /// What is free, such as a request on a plan, always fits a budget of money.
    fn fits(&self, used: &[Amount], wanted: Amount) -> bool {
        let limits = [self.budget.tokens, self.budget.usd.map(|dollars| (dollars * 1e6) as u64)];
        (0..2).all(|unit| {
            wanted[unit] == 0
                || limits[unit]
                    .is_none_or(|limit| used.iter().map(|amount| amount[unit]).sum::<u64>() + wanted[unit] <= limit)
        })
    }

    fn pause(&self) -> Pause {
        let limits = [
            self.budget.usd.map(|dollars| format!("${dollars}")),
            self.budget.tokens.map(|tokens| format!("{tokens} tokens")),
        ];
        let limits = limits.into_iter().flatten().collect::<Vec<_>>().join(" or ");
        let (reason, text) = match self.until {
            None => (
                PauseReason::ChatBudget,
                format!("This chat's budget of {limits} does not cover another request. Raise it to go on."),
            ),
            Some(_) => (
                PauseReason::UserBudget,
                format!(
                    "Its owner's monthly budget of {limits} does not cover another request. An admin can raise it."
                ),
            ),
        };
        Pause { until: self.until, ..Pause::new(reason, format!("{text} The work is kept.")) }
    }
}

impl Ledger {
    fn totals(&self) -> MutexGuard<'_, HashMap<String, Totals>> {
        self.totals.lock().expect("never poisoned")
    }
}

/// One request's share. Dropping it charges the latest reading, so a reply that is cut is paid for too.
pub struct Tab {
    app: App,
    scopes: [Scope; 2],
    reserved: Amount,
    /// Absent once it is known that nothing is owed.
    request: Option<Request>,
    stored: Option<oneshot::Sender<Option<Request>>>,
}

impl Tab {
    /// The inner error is why the chat has to pause.
    pub async fn open(
        app: &App,
        chat: &Chat,
        provider: &'static str,
        on_plan: bool,
        estimate: &Reading,
    ) -> sqlx::Result<Result<Self, Pause>> {
        let ((since, until), user) = (month(), &chat.owner_id);
        let scopes = [
            Scope { key: chat.id.clone(), budget: chat_budget(app, chat), until: None },
            Scope { key: format!("{user} {since}"), budget: user_budget(app, user).await?, until: Some(until) },
        ];
        for (scope, (id, since)) in scopes.iter().zip([(&chat.id, None), (user, Some(since))]) {
            if !app.ledger.totals().contains_key(&scope.key) {
                let spent = app.store.spent(id, since).await?.into();
                app.ledger.totals().entry(scope.key.clone()).or_insert(Totals { spent, ..Default::default() });
            }
        }
        let price = |reading: &Reading| if on_plan { (Pricing::Plan, 0) } else { prices::of(&app.config, reading) };
        let with_output = Reading {
            tokens: Tokens { output: estimate.tokens.output.max(USUAL_OUTPUT_TOKENS), ..estimate.tokens },
            ..estimate.clone()
        };
        let wanted = [with_output.tokens.total(), price(&with_output).1];
        loop {
            let settled = app.ledger.settled.notified();
            {
                let mut totals = app.ledger.totals();
                if let Some(scope) = scopes.iter().find(|scope| !scope.fits(&[totals[&scope.key].spent], wanted)) {
                    return Ok(Err(scope.pause()));
                }
                if scopes
                    .iter()
                    .all(|scope| scope.fits(&[totals[&scope.key].spent, totals[&scope.key].reserved], wanted))
                {
                    shift(&mut totals, &scopes, [0, 0], wanted, [0, 0]);
                    break;
                }
            }
            // Others may yet spend less than they hold.
            settled.await;
        }

        let (pricing, micros) = price(estimate);
        let request = Request {
            id: rand::random(),
            chat: chat.id.clone(),
            user: user.clone(),
            turn: chat.status.turns,
            at: now(),
            model: estimate.model.clone(),
            tokens: estimate.tokens,
            estimated: true,
            provider,
            pricing,
            micros,
        };
        let (stored, last) = oneshot::channel();
        // The estimate is stored while the request is on its way, and stands if the server dies.
        let (store, first) = (app.store.clone(), request.clone());
        tokio::spawn(async move {
            let _ = store.put_request(&first).await;
            let corrected = match last.await {
                Ok(Some(last)) => store.put_request(&last).await,
                _ => store.remove_request(first.id).await,
            };
            corrected.inspect_err(|error| tracing::warn!("a model request's cost was not stored: {error}"))
        });
        Ok(Ok(Self { app: app.clone(), scopes, reserved: wanted, request: Some(request), stored: Some(stored) }))
    }

    /// Fails if the reply has outgrown a budget, and has to be cut.
    pub fn note(&mut self, reading: &Reading) -> Result<(), Pause> {
        let Some(request) = &mut self.request else { return Ok(()) };
        (request.tokens, request.estimated) = (reading.tokens, !reading.is_final);
        request.model.clone_from(&reading.model);
        if request.pricing != Pricing::Plan {
            (request.pricing, request.micros) = prices::of(&self.app.config, reading);
        }
        let owed = [request.tokens.total(), request.micros];
        let more = [0, 1].map(|unit| owed[unit].saturating_sub(self.reserved[unit]));
        if more == [0, 0] || reading.is_final {
            return Ok(());
        }
        let mut totals = self.app.ledger.totals();
        if let Some(scope) =
            self.scopes.iter().find(|scope| !scope.fits(&[totals[&scope.key].spent, totals[&scope.key].reserved], more))
        {
            return Err(scope.pause());
        }
        shift(&mut totals, &self.scopes, [0, 0], more, [0, 0]);
        self.reserved = [0, 1].map(|unit| self.reserved[unit] + more[unit]);
        Ok(())
    }

    /// The provider refused the request, or never got it.
    pub fn waive(mut self) {
        self.request = None;
    }
}

fn shift(totals: &mut HashMap<String, Totals>, scopes: &[Scope], released: Amount, reserved: Amount, spent: Amount) {
    for (scope, unit) in scopes.iter().flat_map(|scope| [(scope, 0), (scope, 1)]) {
        let totals = totals.get_mut(&scope.key).expect("loaded when the tab opened");
        totals.reserved[unit] = totals.reserved[unit] + reserved[unit] - released[unit];
        totals.spent[unit] += spent[unit];
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        let owed = self.request.as_ref().map_or([0, 0], |request| [request.tokens.total(), request.micros]);
        shift(&mut self.app.ledger.totals(), &self.scopes, self.reserved, [0, 0], owed);
        self.app.ledger.settled.notify_waiters();
        if let Some(stored) = self.stored.take() {
            let _ = stored.send(self.request.take());
        }
    }
}
