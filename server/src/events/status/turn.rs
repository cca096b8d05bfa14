use serde::{Deserialize, Serialize};
use toyon_proto::event::{Checkpoint, Mode};
use toyon_proto::text::one_line;

use super::{OUT_OF_ORDER, Refusal, require};

const MAX_OPEN_CARDS: usize = 16;
const MAX_CARD_BYTES: usize = 2 << 10;
const MAX_TITLE_CHARS: usize = 160;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub message: String,
    pub mode: Mode,
    /// The mode that the agent was last started in.
    pub started_in: Mode,
    pub stopping: bool,
    /// The messages that it has been given since.
    pub steered: Vec<String>,
    /// The open ones, and the latest answers, which the worker may not have had yet.
    pub cards: Vec<Card>,
    /// The events that the agent is told of with the message.
    pub news: Vec<u64>,
    /// The latest checkpoint, leaving out those taken while the agent was at work.
    pub settled: Option<Checkpoint>,
    pub tree_before: Option<String>,
    /// The card that was open when it last lost its worker. Another takes the turn up once that is answered.
    #[serde(default)]
    pub parked_at: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub seq: u64,
    pub id: String,
    pub title: String,
    /// Absent for a question.
    pub options: Option<Vec<String>>,
    pub answer: Option<String>,
}

impl Card {
    pub fn new(seq: u64, id: &str, title: &str, options: Option<Vec<String>>) -> Self {
        Self { seq, id: id.into(), title: one_line(title, MAX_TITLE_CHARS), options, answer: None }
    }
}

impl Turn {
    pub fn open(&mut self, card: Card) -> Result<(), Refusal> {
        let bytes = card.id.len() + card.options.iter().flatten().map(|option| option.len() + 1).sum::<usize>();
        let open = self.cards.iter().filter(|card| card.answer.is_none()).count();
        require(open < MAX_OPEN_CARDS && bytes <= MAX_CARD_BYTES && !self.stopping, OUT_OF_ORDER)?;
        require(self.cards.iter().all(|other| other.id != card.id), OUT_OF_ORDER)?;
        // A worker asks one thing at a time, so it has had the earlier answers.
        self.cards.retain(|card| card.answer.is_none());
        self.cards.push(card);
        Ok(())
    }
}
