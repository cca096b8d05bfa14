//! The app's figures, which the scripts in `benches/app` take in Chromium.

use crate::harness::Server;
use crate::harness::browser::Chromium;

pub fn measure() {
    for script in ["script-size", "long-chat", "streaming", "large-diff"] {
        let server = Server::plain().unwrap();
        Chromium::whole().unwrap().run(
            &server,
            &format!("../../benches/app/{script}.mjs desk"),
            &server.sign_in_link(),
            |figure| {
                println!("{figure}");
                String::new()
            },
        );
    }
}
