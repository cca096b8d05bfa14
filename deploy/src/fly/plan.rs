//! The machine that is to be run, and what it costs.

use anyhow::{Result, ensure};
use serde::Serialize;
use toml_edit::{DocumentMut, value};

use super::{Machine, Parts};

const CONFIG: &str = include_str!("../../../fly.toml");
const USUAL_DISK_GB: u32 = 20;
const MOST_MB_PER_CPU: u32 = 2048;

/// Dollars for 30 days in Fly's cheapest regions, as of October 2026. A shared CPU comes with 256 MB.
const PER_CPU: f64 = 2.19;
const PER_MEMORY_GB: f64 = 6.0;
const PER_DISK_GB: f64 = 0.15;
/// A stopped machine's image is paid for as disk.
const IMAGE_GB: f64 = 1.0;

#[derive(Default)]
pub struct Wishes {
    pub region: Option<String>,
    pub memory_mb: Option<u32>,
    pub disk_gb: Option<u32>,
}

#[derive(Serialize)]
pub struct Plan {
    pub region: String,
    pub memory_mb: u32,
    pub disk_gb: u32,
}

impl Plan {
    /// What is not wished for stays as it is, or else is as `fly.toml` has it.
    pub fn new(wishes: Wishes, Parts { volume, machine }: &Parts) -> Result<Self> {
        let usual = config();
        let usual_memory = usual["vm"][0]["memory_mb"].as_integer().expect("it is there") as u32;
        let plan = Self {
            region: (wishes.region.or(volume.as_ref().map(|volume| volume.region.clone())))
                .unwrap_or_else(|| usual["primary_region"].as_str().expect("it is there").into()),
            memory_mb: wishes.memory_mb.or(machine.as_ref().and_then(Machine::memory_mb)).unwrap_or(usual_memory),
            disk_gb: wishes.disk_gb.or(volume.as_ref().map(|volume| volume.size_gb)).unwrap_or(USUAL_DISK_GB),
        };
        ensure!(
            (1024..=8 * MOST_MB_PER_CPU).contains(&plan.memory_mb) && plan.memory_mb.is_multiple_of(256),
            "--memory goes from 1gb to 16gb, in steps of 256mb."
        );
        // Below that, chats would pause for want of space from the start.
        ensure!((3..=500).contains(&plan.disk_gb), "--disk goes from 3gb to 500gb.");
        if let Some(volume) = volume {
            ensure!(
                volume.region == plan.region,
                "Its volume is in {}, and cannot move. Leave out --region.",
                volume.region
            );
            ensure!(volume.size_gb <= plan.disk_gb, "Its volume has {} GB, and cannot shrink.", volume.size_gb);
        }
        Ok(plan)
    }

    pub fn cpus(&self) -> u32 {
        self.memory_mb.div_ceil(MOST_MB_PER_CPU).next_multiple_of(2)
    }

    /// In dollars, if it runs for that share of the month.
    pub fn monthly_cost(&self, share: f64) -> f64 {
        let cpus = f64::from(self.cpus());
        let running = cpus * PER_CPU + (f64::from(self.memory_mb) / 1024. - cpus / 4.) * PER_MEMORY_GB;
        share * running + (f64::from(self.disk_gb) + (1. - share) * IMAGE_GB) * PER_DISK_GB
    }

    pub fn describe(&self) -> String {
        let Self { region, memory_mb, disk_gb } = self;
        let [stopped, working, always] = [0., 8. * 22. / 720., 1.].map(|share| self.monthly_cost(share));
        format!(
            "{} shared CPUs, {memory_mb} MB and a {disk_gb} GB volume in {region}. A month costs about ${working:.0} for \
             office hours, ${always:.0} if it never stops, and ${stopped:.0} unused. Some regions cost up to 60% more.",
            self.cpus()
        )
    }

    pub fn fly_toml(&self, app: &str, hostname: &str) -> String {
        let mut config = config();
        config["app"] = value(app);
        config["primary_region"] = value(&self.region);
        config["vm"][0]["cpus"] = value(i64::from(self.cpus()));
        config["vm"][0]["memory_mb"] = value(i64::from(self.memory_mb));
        config["env"]["TOYON_FRONT_URL"] = value(format!("https://{hostname}"));
        config.to_string()
    }
}

fn config() -> DocumentMut {
    CONFIG.parse().expect("valid")
}
