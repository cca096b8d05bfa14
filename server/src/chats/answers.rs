use std::collections::BTreeMap;

use toyon_proto::api::CardAnswer;
use toyon_proto::event::{Event, Field, FieldKind, FieldValue};

use crate::app::App;
use crate::auth::Actor;
use crate::error::{Error, Result};
use crate::events::CARD_CLOSED;

const MAX_ANSWER_BYTES: usize = 16 << 10;

pub async fn answer(
    app: &App,
    actor: &Actor,
    chat: &str,
    CardAnswer { card: id, option, values }: CardAnswer,
) -> Result<u64> {
    let (chat, by) = (super::to_drive(app, actor, chat).await?, actor.person());
    if let Some(option) = option {
        return app.log.append(&chat.id, Event::PermissionAnswered { id, option, by }).await;
    }
    let card =
        chat.status.open_cards().find(|card| card.id == id).ok_or_else(|| Error::Conflict(CARD_CLOSED.into()))?;
    if let (Some(Event::QuestionAsked { fields, .. }), Some(values)) =
        (app.store.event_at(&chat.id, card.seq).await?, &values)
    {
        check(&fields, values).map_err(Error::Invalid)?;
    }
    app.log.append(&chat.id, Event::QuestionAnswered { id, values, by }).await
}

fn check(fields: &[Field], values: &BTreeMap<String, FieldValue>) -> Result<(), String> {
    if serde_json::json!(values).to_string().len() > MAX_ANSWER_BYTES {
        return Err("An answer can be up to 16 KB. Send the rest as a message.".into());
    }
    if let Some(name) = values.keys().find(|name| fields.iter().all(|field| field.name != **name)) {
        return Err(format!("That question has no field \"{name}\"."));
    }
    for field in fields {
        let is_choice = |value: &String| field.choices.iter().any(|choice| choice.value == *value);
        let fits = match (field.kind, values.get(&field.name)) {
            (_, None) => !field.required,
            (FieldKind::Text, Some(FieldValue::Text(_)))
            | (FieldKind::Number, Some(FieldValue::Number(_)))
            | (FieldKind::Boolean, Some(FieldValue::Boolean(_))) => true,
            (FieldKind::Choice, Some(FieldValue::Text(value))) => is_choice(value),
            (FieldKind::Choices, Some(FieldValue::List(values))) => values.iter().all(is_choice),
            _ => false,
        };
        if !fits {
            return Err(format!(
                "\"{}\" needs an answer of the kind that it asks for.",
                field.title.as_ref().unwrap_or(&field.name)
            ));
        }
    }
    Ok(())
}
