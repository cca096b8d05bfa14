//! Who is following each chat's log.

use std::collections::HashMap;
use std::sync::Mutex;

use toyon_proto::event::Person;

use crate::app::App;

/// By chat, with a person for each stream.
#[derive(Default)]
pub struct Presence(Mutex<HashMap<String, Vec<Person>>>);

impl Presence {
    pub fn of(&self, chat: &str) -> Vec<Person> {
        let mut people = self.0.lock().expect("never poisoned").get(chat).cloned().unwrap_or_default();
        people.sort_by(|a, b| a.name.cmp(&b.name));
        people.dedup();
        people
    }
}

/// They are watching until it is dropped.
pub struct Watching {
    app: App,
    chat: String,
    person: Person,
}

impl Watching {
    pub fn start(app: &App, chat: &str, person: Person) -> Self {
        let mut chats = app.presence.0.lock().expect("never poisoned");
        let people = chats.entry(chat.into()).or_default();
        if !people.contains(&person) {
            app.marks.announce(None, chat);
        }
        people.push(person.clone());
        Self { app: app.clone(), chat: chat.into(), person }
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let mut chats = self.app.presence.0.lock().expect("never poisoned");
        let people = chats.entry(self.chat.clone()).or_default();
        people.iter().position(|person| *person == self.person).map(|place| people.swap_remove(place));
        if !people.contains(&self.person) {
            self.app.marks.announce(None, &self.chat);
        }
        chats.retain(|_, people| !people.is_empty());
    }
}
