#!/usr/bin/env node
// Stands in for the tailscale command. The node is the JSON file that TAILSCALE_STATE names. A test may set:
//   backend   the BackendState
//   name      the node's DNS name, without the final dot
//   https     false when the tailnet issues no certificates
//   operator  false when this user may not change anything
//   serve     the ServeConfig, as `serve status --json` prints it
//   fail      {at, after}: call number `at` from now fails, before or after it takes effect
// Each call's arguments are added to `calls`.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";

const statePath = process.env.TAILSCALE_STATE;
const state = { serve: {}, calls: [], ...(existsSync(statePath) && JSON.parse(readFileSync(statePath, "utf8"))) };
const { backend = "Running", name = "box.tail1234.ts.net", https = true, operator = true } = state;
const signedIn = !["NoState", "NeedsLogin"].includes(backend);
const argv = process.argv.slice(2);

/** An error of tailscale's, as opposed to a bug in this file. */
class Refusal extends Error {}

function refuse(message, status = 1) {
  throw Object.assign(new Refusal(message), { status });
}

const refuseUsage = (message) => refuse(`error: ${message}\n\ntry \`tailscale serve --help\` for usage info`);
const json = (value) => JSON.stringify(value, null, 2);

/** Flags end at the first argument, so one that follows the target is an argument too. */
function parseFlags([...args], switches, valued = []) {
  const flags = {};
  while (/^--?[^-]/.test(args[0] ?? "")) {
    const [, flag, value] = args.shift().match(/^--?([^=]*)(?:=(.*))?$/s);
    if (flag in flags) refuse(`invalid value for flag -${flag}: flag provided multiple times`, 2);
    if (valued.includes(flag)) flags[flag] = value ?? args.shift() ?? refuse(`flag needs an argument: -${flag}`, 2);
    else if (switches.includes(flag)) flags[flag] = value !== "false";
    else refuse(`flag provided but not defined: -${flag}`, 2);
  }
  return { flags, args };
}

function report(words, value) {
  const { flags, args } = parseFlags(words, ["json"]);
  if (args.length > 0) refuse("unexpected non-flag arguments");
  return flags.json ? json(value) : "(a table for people)";
}

/** As JSON, this succeeds whatever the backend's state. */
function status() {
  const [HostName, ...labels] = name.split(".");
  const MagicDNSSuffix = signedIn ? labels.join(".") : "";
  const TailscaleIPs = signedIn ? ["100.64.0.1", "fd7a:115c:a1e0::1"] : null;
  return {
    Version: "1.90.6",
    TUN: true,
    BackendState: backend,
    AuthURL: "",
    TailscaleIPs,
    Self: { HostName, DNSName: signedIn ? `${name}.` : "", OS: "linux", TailscaleIPs, Online: backend === "Running" },
    Health: backend === "Stopped" ? ["Tailscale is stopped."] : [],
    MagicDNSSuffix,
    CurrentTailnet: signedIn ? { Name: "owner@example.com", MagicDNSSuffix, MagicDNSEnabled: true } : null,
    CertDomains: signedIn && https ? [name] : null,
    Peer: null,
    User: null,
    ClientVersion: null,
  };
}

function saveConfig(config) {
  if (!operator) {
    refuse(
      "sending serve config: Access denied: serve config denied\n\n" +
        `Use 'sudo tailscale ${argv.join(" ")}'.\nTo not require root, use 'sudo tailscale set --operator=$USER' once.`,
    );
  }
  if (!signedIn) refuse("sending serve config: updating config: netMap is nil");
  // Empty maps are left out.
  state.serve = Object.fromEntries(Object.entries(config).filter(([, map]) => Object.keys(map).length > 0));
}

function proxyUrl(target) {
  const url = /^\d+$/.test(target)
    ? `http://127.0.0.1:${target}`
    : target.includes("://")
      ? target
      : `http://${target}`;
  const port = Number(url.match(/^(?:http|https|https\+insecure):\/\/(?:127\.0\.0\.1|localhost):(\d+)(?:\/|$)/)?.[1]);
  return port >= 1 && port <= 65_535 ? url : refuseUsage(`failed apply web serve: invalid target "${target}"`);
}

function addHandler(config, port, mount, target) {
  if (Object.values(config.Foreground ?? {}).some((session) => session.TCP?.[port])) {
    refuse("foreground already exists under this port");
  }
  if (config.TCP[port] && !config.TCP[port].HTTPS) {
    refuse(`want to serve "https" but port is already serving "${config.TCP[port].HTTP ? "http" : "tcp"}"`);
  }
  config.TCP[port] = { HTTPS: true };
  // Whatever had this mount is replaced with no question, and the port leaves Funnel.
  (config.Web[`${name}:${port}`] ??= { Handlers: {} }).Handlers[mount] = { Proxy: proxyUrl(target) };
  delete config.AllowFunnel[`${name}:${port}`];
}

/** With no mount, removes every handler on the port. */
function removeHandlers(config, port, mount) {
  if (config.TCP[port]?.TCPForward) {
    refuseUsage("failed to remove web serve: cannot remove web handler; currently serving TCP");
  }
  const handlers = config.Web[`${name}:${port}`]?.Handlers;
  if (!handlers || (mount && !handlers[mount])) refuseUsage("failed to remove web serve: handler does not exist");
  delete handlers[mount];
  if (mount && Object.keys(handlers).length > 0) return;
  delete config.TCP[port];
  delete config.Web[`${name}:${port}`];
  delete config.AllowFunnel[`${name}:${port}`];
}

function serve(words) {
  const { flags, args } = parseFlags(words, ["bg", "yes"], ["https", "set-path"]);
  if (args[0] === "status") return report(args.slice(1), state.serve);
  if (args[0] === "reset") {
    parseFlags(args.slice(1), []);
    return saveConfig({});
  }

  const turnOff = args.at(-1) === "off";
  if (args.length !== 1 && !(args.length === 2 && turnOff)) refuseUsage("invalid argument format");
  if (!/^\d+$/.test(flags.https ?? "0")) refuse(`invalid value "${flags.https}" for flag -https: parse error`, 2);
  // Zero counts as no port given.
  const port = Number(flags.https) || 443;
  if (port > 65_535) refuseUsage(`port number ${port} is too high for https flag`);
  if (backend !== "Running") refuse(signedIn ? "Tailscale is stopped." : "Logged out.");

  const mount = flags["set-path"] && flags["set-path"].replace(/^\/?/, "/");
  const config = { TCP: {}, Web: {}, AllowFunnel: {}, ...structuredClone(state.serve) };
  if (turnOff) {
    removeHandlers(config, port, mount);
    return saveConfig(config);
  }
  if (!https) {
    const link = "https://login.tailscale.com/f/serve?node=n1234";
    return `\nServe is not enabled on your tailnet.\nTo enable, visit:\n\n         ${link}\n`;
  }
  if (!flags.bg) refuse("without --bg, serve runs until it is interrupted");
  addHandler(config, port, mount || "/", args[0]);
  saveConfig(config);
  return `Available within your tailnet:\n\nhttps://${name}${port === 443 ? "" : `:${port}`}${mount || "/"}`;
}

function run([command, ...words]) {
  if (command === "status") return report(words, status());
  return command === "serve" ? serve(words) : refuse(`tailscale: unknown subcommand: ${command}`);
}

state.calls.push(argv);
const failure = state.fail && --state.fail.at === 0 && state.fail;
if (failure) delete state.fail;
try {
  const output = (!failure || failure.after) && run(argv);
  if (failure) refuse("made to fail");
  if (output) console.log(output);
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  console.error(failure ? "Error: made to fail" : error.message);
  process.exitCode = failure ? 1 : error.status;
}
// Renamed into place, so that a test never reads half of it.
writeFileSync(`${statePath}.${process.pid}`, JSON.stringify(state, null, 2));
renameSync(`${statePath}.${process.pid}`, statePath);
