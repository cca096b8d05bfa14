#!/usr/bin/env node
// Stands in for flyctl run with no terminal. The account is the JSON file that FLY_STATE names. A test may set:
//   hostname       reported in place of NAME.fly.dev
//   files          paths inside the machine, each mapped to the local file that `cat` reads for it
//   fail           {at, after}: call number `at` from now fails, before or after it takes effect
//   signedOut      every command asks for a login
//   taken          app names that belong to other accounts
//   execExitsZero  `machine exec` succeeds when its command fails, as older releases do
//   logs           the messages that `logs` prints
// Each call's arguments are added to `calls`. Volumes, addresses and machines are kept in `apps` as flyctl prints them.
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

const REGIONS = "ams arn cdg dfw ewr fra gru iad jnb lax lhr nrt ord sin sjc syd yyz".split(" ");
const NO_TERMINAL = "must be specified when not running interactively";

const statePath = resolve(process.env.FLY_STATE);
const state = { apps: {}, calls: [], ...(existsSync(statePath) && JSON.parse(readFileSync(statePath, "utf8"))) };
const output = [];

/** An error of flyctl's, as opposed to a bug in this file. */
class Refusal extends Error {}

function refuse(message) {
  throw new Refusal(message);
}

const print = (line) => output.push(`${line}\n`);
const printJson = (value) => print(JSON.stringify(value, null, 4));
const randomHex = (bytes) => randomBytes(bytes).toString("hex");
const now = () => new Date().toISOString();
const hostname = (name) => state.hostname ?? `${name}.fly.dev`;
const isFile = (path) => statSync(path, { throwIfNoEntry: false })?.isFile();

/** Only `--name=value` gives a switch a value: in `--ha false`, "false" is an argument. */
function parseFlags(words, accepted) {
  const known = `${accepted} t,access-token= debug verbose`.split(" ").map((flag) => {
    const [, short, name, takesValue] = flag.match(/^(?:(\w),)?([\w-]+)(=)?$/);
    return { short, name, takesValue };
  });
  const [flags, args] = [{}, []];
  while (words.length > 0) {
    const word = words.shift();
    const match = word.match(/^--(?<name>[^=]+)(?:=(?<value>.*))?$/s) ?? word.match(/^-(?<short>\w)=?(?<value>.+)?$/s);
    if (!match) {
      args.push(...(word === "--" ? words.splice(0) : [word]));
      continue;
    }
    const { name, short, value } = match.groups;
    const flag =
      known.find((flag) => (name ? flag.name === name : flag.short === short)) ??
      refuse(name ? `unknown flag: --${name}` : `unknown shorthand flag: '${short}' in ${word}`);
    if (flag.takesValue) flags[flag.name] = value ?? words.shift() ?? refuse(`flag needs an argument: ${word}`);
    else if (/^(1|t|true|0|f|false)$/i.test(value ?? "true")) flags[flag.name] = /^[1t]/i.test(value ?? "true");
    else refuse(`invalid argument "${value}" for "--${flag.name}" flag`);
  }
  return { flags, args };
}

const integer = (text, flag) =>
  /^\d+$/.test(text) ? Number(text) : refuse(`invalid argument "${text}" for "--${flag}" flag`);

/** Reads TOML, except for multi-line strings, dates and hexadecimal numbers. */
function parseToml(text) {
  const pattern = /#.*|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|\d+\.\d+|[\w+-]+|\S|\n/g;
  const tokens = `${text}\n`.match(pattern).filter((token) => !token.startsWith("#"));
  const invalid = (what) => refuse(`failed loading app config: toml: ${what}`);
  const accept = (token) => tokens[0] === token && tokens.shift();
  const expect = (token) => accept(token) || invalid(`expected ${JSON.stringify(token)} before ${tokens[0]}`);

  function skipLines() {
    while (tokens[0] === "\n") tokens.shift();
  }

  function unquote(token) {
    if (/^'.*'$/.test(token)) return token.slice(1, -1);
    try {
      return JSON.parse(token);
    } catch {
      invalid(`unexpected ${token}`);
    }
  }

  /** Follows a dotted key from `table` to the table that holds its last part. */
  function readKey(table) {
    const key = /^[\w-]+$/.test(tokens[0]) ? tokens.shift() : unquote(tokens.shift());
    return accept(".") ? readKey([(table[key] ??= {})].flat().at(-1)) : [table, key];
  }

  function readPair(table) {
    const [parent, key] = readKey(table);
    if (key in parent) invalid(`key ${key} is already defined`);
    expect("=");
    parent[key] = readValue();
  }

  function readValue() {
    if (accept("[")) {
      const items = [];
      for (skipLines(); !accept("]"); skipLines()) {
        items.push(readValue());
        skipLines();
        if (tokens[0] !== "]") expect(",");
      }
      return items;
    }
    if (!accept("{")) return unquote(tokens.shift());
    const table = {};
    while (!accept("}")) {
      readPair(table);
      if (tokens[0] !== "}") expect(",");
    }
    return table;
  }

  function readHeader(root) {
    const repeats = accept("[");
    const [parent, key] = readKey(root);
    const table = {};
    if (key in parent && !(repeats && Array.isArray(parent[key]))) invalid(`table ${key} already exists`);
    parent[key] = repeats ? [...(parent[key] ?? []), table] : table;
    if (repeats) expect("]");
    expect("]");
    return table;
  }

  const root = {};
  let table = root;
  for (skipLines(); tokens.length > 0; skipLines()) {
    if (accept("[")) table = readHeader(root);
    else readPair(table);
    expect("\n");
  }
  return root;
}

/** There are no escapes, and a value ends at its first `#` unless an odd number of double quotes comes before that. */
function parseSecrets(text) {
  const lines = text.split(/\r?\n/);
  const secrets = {};
  while (lines.length > 0) {
    const line = lines.shift();
    // Reading stops, with no error, at a line that overflows the buffer.
    if (Buffer.byteLength(line) >= 65_536) break;
    if (line.startsWith("#") || line.trim() === "") continue;
    let [, name, value] =
      line.match(/^(.*?)= *(.*)$/s) ?? refuse(`Secrets must be provided as NAME=VALUE pairs (${line} is invalid)`);
    const [beforeHash] = value.split("#");
    if (beforeHash !== value && beforeHash.split('"').length % 2 === 1) value = beforeHash.replace(/ +$/, "");
    if (/^""".*"""$/s.test(value)) value = value.slice(3, -3);
    else if (value.startsWith('"""')) {
      const last = lines.findIndex((line) => line.endsWith('"""'));
      if (last < 0) break;
      value = [value, ...lines.splice(0, last + 1)].join("\n").slice(3, -3);
    } else if (/^(".*"|'.*')$/s.test(value)) value = value.slice(1, -1);
    secrets[name.trim()] = value;
  }
  return secrets;
}

function findApp(name) {
  if (!name)
    refuse(
      "the config for your app is missing an app name, add an app field to the fly.toml file or specify with the -a flag",
    );
  return state.apps[name] ?? refuse(`Could not find App "${name}"`);
}

const findMachine = (app, id) =>
  app.machines.find((machine) => machine.id === id) ?? refuse(`machine ${id} was not found`);

function describeApp(name) {
  const { org, config, machines } = findApp(name);
  const running = machines.some((machine) => machine.state === "started");
  return {
    ID: name,
    Name: name,
    Status: running ? "deployed" : config ? "suspended" : "pending",
    Deployed: Boolean(config),
    Hostname: hostname(name),
    AppURL: "",
    Version: 0,
    Organization: { ID: "", Name: org, Slug: org, RawSlug: "", PaidPlan: false },
    PlatformVersion: "machines",
  };
}

function megabytes(size) {
  const [, amount, unit] = `${size}`.match(/^(\d+(?:\.\d+)?) ?(mb?|gb?)?$/i) ?? refuse(`invalid size: '${size}'`);
  return amount * (/^g/i.test(unit ?? "") ? 1024 : 1);
}

function checkedGuest({ size = "shared-cpu-1x", cpu_kind, cpus, memory, memory_mb }) {
  const [, presetKind, presetCpus] =
    size.match(/^(shared(?=-cpu)|performance)(?:-cpu)?-(\d+)x$/) ?? refuse(`'${size}' is an invalid machine size`);
  cpu_kind ??= presetKind;
  cpus ??= Number(presetCpus);
  const limits = {
    shared: { counts: [1, 2, 4, 6, 8], least: 256, most: 2048, step: 256 },
    performance: { counts: [1, 2, 4, 6, 8, 10, 12, 14, 16], least: 2048, most: 8192, step: 1024 },
  };
  const { counts, least, most, step } = limits[cpu_kind] ?? refuse("cpu kind must be 'shared' or 'performance'");
  if (!counts.includes(cpus)) refuse(`invalid config.guest.cpus, must be one of [${counts.join(" ")}]`);
  memory_mb = megabytes(memory ?? memory_mb ?? least * presetCpus);
  if (memory_mb % step) refuse(`invalid config.guest.memory_mb, must be in ${step} MiB increment`);
  if (memory_mb < least * cpus) refuse(`invalid config.guest.memory_mb, minimum required ${least * cpus} MiB`);
  if (memory_mb > most * cpus) refuse(`invalid config.guest.memory_mb, cannot exceed ${most * cpus} MiB`);
  return { cpu_kind, cpus, memory_mb };
}

function checkedVolumeSize(size) {
  return size >= 1 && size <= 500 ? size : refuse("volume size must be between 1 and 500 GB");
}

function addVolume(app, name, region, size) {
  if (!REGIONS.includes(region)) refuse(`region ${region} not found`);
  if (!/^[a-z0-9_]{1,30}$/.test(name)) {
    refuse(
      "failed to create volume: name only allows lowercase alphanumeric characters and underscores with at most 30 characters",
    );
  }
  app.volumes.push({
    id: `vol_${randomHex(8)}`,
    name,
    state: "created",
    size_gb: checkedVolumeSize(size),
    region,
    zone: randomHex(2),
    encrypted: true,
    attached_machine_id: null,
    attached_alloc_id: null,
    created_at: now(),
    host_dedication_id: "",
    snapshot_retention: 5,
    auto_backup_enabled: true,
    host_status: "ok",
  });
  return app.volumes.at(-1);
}

function addAddress(app, Type) {
  const Address = Type === "v6" ? `2001:db8::${app.ips.length + 1}` : `192.0.2.${app.ips.length + 1}`;
  app.ips.push({ ID: "", Address, Type, Region: "global", CreatedAt: now(), ServiceName: "", Network: null });
  print(`VERSION\tIP\n${Type.slice(-2)}\t${Address}`);
}

function buildImage(app, flags, config) {
  // The configuration's Dockerfile wins over the flag's, and is relative to the configuration.
  const configured = config.build?.dockerfile && join(dirname(flags.config), config.build.dockerfile);
  const dockerfile = configured ?? flags.dockerfile ?? "Dockerfile";
  if (!isFile(dockerfile)) {
    refuse("failed to fetch an image or build from source: app does not have a Dockerfile or buildpacks configured");
  }
  const label = flags["image-label"] ?? `deployment-${randomHex(13)}`;
  if (!/^\w[\w.-]{0,127}$/.test(label))
    refuse("failed to fetch an image or build from source: invalid reference format");
  const files = readdirSync(".", { recursive: true }).filter(isFile).sort();
  if (flags.push || !flags["build-only"]) app.images[label] = { dockerfile: readFileSync(dockerfile, "utf8"), files };
  return `registry.fly.io/${flags.app}:${label}`;
}

function findImage(image) {
  const [, registry, repository, tag] = image.match(/^(?:([^/]+\.[^/]+)\/)?([^:@]*):?([^@]*)/);
  if (registry === "registry.fly.io" && !state.apps[repository]?.images[tag]) {
    refuse(`failed to fetch an image or build from source: Could not find image "${image}"`);
  }
  return { registry, repository, tag, digest: `sha256:${randomHex(32)}` };
}

function servicesOf({ http_service, services = [] }) {
  const ports = [
    { port: 80, handlers: ["http"] },
    { port: 443, handlers: ["http", "tls"] },
  ];
  return [...(http_service ? [{ protocol: "tcp", ports, ...http_service }] : []), ...services].map((service) => ({
    protocol: service.protocol,
    internal_port: service.internal_port,
    autostart: service.auto_start_machines,
    ports: service.ports ?? refuse("invalid app configuration: service must expose at least one port"),
  }));
}

function provisionFirstDeploy(app, services, mount, region) {
  const ports = services.flatMap((service) => service.ports);
  // Other ports call for a question about a dedicated address, and with no terminal nothing is allocated.
  if (app.ips.length === 0 && ports.length > 0 && ports.every(({ port }) => port === 80 || port === 443)) {
    addAddress(app, "v6");
    addAddress(app, "shared_v4");
  }
  // A volume in the wrong region counts here, and then fails the launch.
  if (mount && !app.volumes.some((volume) => volume.name === mount.source && !volume.attached_machine_id)) {
    addVolume(app, mount.source, region ?? "iad", parseInt(mount.initial_size ?? 1));
  }
}

function attachVolume(app, id, { source, destination }, region) {
  const volume =
    app.volumes.find((v) => v.name === source && !v.attached_machine_id && v.region === (region ?? v.region)) ??
    refuse(`New machine in group 'app' needs an unattached volume named '${source}' in region '${region}'`);
  volume.attached_machine_id = id;
  const mounts = [{ encrypted: true, path: destination, size_gb: volume.size_gb, volume: volume.id, name: source }];
  return { region: volume.region, config: { mounts } };
}

function launchMachine(app, mount, region) {
  const id = randomHex(7);
  const placement = mount ? attachVolume(app, id, mount, region) : { region: region ?? "iad", config: {} };
  app.machines.push({
    id,
    name: `machine-${id}`,
    state: "started",
    created_at: now(),
    host_status: "ok",
    ...placement,
  });
}

function deploy({ flags, args: [directory = "."] }) {
  if (!existsSync(directory))
    refuse(`failed changing working directory: chdir ${directory}: no such file or directory`);
  // This comes first, so a relative --config is relative to the directory.
  process.chdir(directory);
  flags.config ??= "fly.toml";
  // A missing file is no error when an earlier deploy left a configuration.
  const text = isFile(flags.config) ? readFileSync(flags.config, "utf8") : findApp(flags.app).config;
  const config = parseToml(
    text ?? refuse("failed to fetch app config from backend: no machines configured for this app"),
  );
  const app = findApp((flags.app ??= config.app));
  const [[mount], [vm]] = [config.mounts, config.vm].map((section) => [section].flat());
  if (mount && !(mount.source && mount.destination)) refuse("invalid app configuration: incomplete mount");
  const services = servicesOf(config);

  const image = flags.image ?? config.build?.image ?? buildImage(app, flags, config);
  print(`image: ${image}`);
  if (flags["build-only"]) return;

  const [image_ref, guest, region] = [findImage(image), vm && checkedGuest(vm), config.primary_region];
  if (region && !REGIONS.includes(region)) refuse(`region ${region} not found`);
  if (app.machines.length === 0) {
    if (!app.config) provisionFirstDeploy(app, services, mount, region);
    launchMachine(app, mount, region);
    // A machine with a volume never gets a spare.
    if (flags.ha !== false && !mount) launchMachine(app, mount, region);
  }
  const env = { ...config.env, FLY_PROCESS_GROUP: "app", PRIMARY_REGION: region };
  const metadata = { fly_platform_version: "v2", fly_process_group: "app" };
  // The state is left alone: a stopped machine is updated and stays stopped.
  for (const machine of app.machines) {
    Object.assign(machine, { image_ref, updated_at: now() });
    machine.config = { ...machine.config, env, metadata, services, image };
    machine.config.guest = guest ?? machine.config.guest ?? checkedGuest({});
  }
  app.config = text;
  print(`Visit your newly deployed app at https://${hostname(flags.app)}/`);
}

/** The command is split into words, but no shell runs it: variables, globs and operators are plain text. */
function runInMachine(command) {
  const words = command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  const [program, ...paths] = words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  if (!/^((\/usr)?\/bin\/)?cat$/.test(program)) return { exit_code: 127, stderr: `${program}: not found\n` };
  let [stdout, stderr] = ["", ""];
  for (const path of paths) {
    const local = state.files?.[path];
    if (local && isFile(local)) stdout += readFileSync(local, "utf8");
    else stderr += `cat: ${path}: No such file or directory\n`;
  }
  // Empty fields are left out, a zero exit code among them.
  return { ...(stderr && { exit_code: 1 }), ...(stdout && { stdout }), ...(stderr && { stderr }) };
}

const APP = "a,app= c,config=";
const commands = {
  "auth whoami": {
    flags: "j,json",
    run: ({ report }) => report({ email: "owner@example.com" }),
  },
  "apps list": {
    flags: "j,json",
    run: ({ report }) => report(Object.keys(state.apps).map(describeApp)),
  },
  "apps create": {
    flags: "o,org= j,json y,yes",
    argCount: [1, 1],
    run({ flags: { org }, args: [name], report }) {
      if (!org) refuse(`org slug ${NO_TERMINAL}`);
      if (!/^[a-z0-9-]{1,63}$/.test(name))
        refuse("Validation failed: Name may only contain numbers, lowercase letters and dashes");
      if (state.apps[name] || state.taken?.includes(name)) refuse("Validation failed: Name has already been taken");
      state.apps[name] = { org, volumes: [], ips: [], secrets: {}, images: {}, machines: [], config: null };
      report(describeApp(name));
    },
  },
  "apps destroy": {
    flags: "y,yes",
    argCount: [1, 1],
    run({ flags, args: [name] }) {
      if (!flags.yes) refuse(`yes flag ${NO_TERMINAL}`);
      findApp(name);
      delete state.apps[name];
      print(`Destroyed app ${name}`);
    },
  },
  status: {
    flags: `${APP} j,json`,
    run: ({ flags, report }) => report({ ...describeApp(flags.app), Machines: findApp(flags.app).machines }),
  },
  "volumes list": {
    flags: `${APP} j,json`,
    run: ({ flags, report }) => report(findApp(flags.app).volumes),
  },
  "volumes create": {
    flags: `${APP} r,region= s,size= vm-size= vm-memory= vm-cpus= vm-cpu-kind= j,json y,yes`,
    argCount: [1, 1],
    run({ flags, args: [name], report }) {
      const app = findApp(flags.app);
      if (!flags.yes && !app.volumes.some((volume) => volume.name === name)) refuse(`yes flag ${NO_TERMINAL}`);
      const region = flags.region || process.env.FLY_REGION || refuse(`region code ${NO_TERMINAL}`);
      const cpus = flags["vm-cpus"] && integer(flags["vm-cpus"], "vm-cpus");
      checkedGuest({ size: flags["vm-size"], cpu_kind: flags["vm-cpu-kind"], cpus, memory: flags["vm-memory"] });
      report(addVolume(app, name, region, integer(flags.size ?? "1", "size")));
    },
  },
  "volumes extend": {
    flags: `${APP} s,size= j,json y,yes`,
    argCount: [1, 1],
    run({ flags, args: [id], report }) {
      const app = findApp(flags.app);
      const size = checkedVolumeSize(integer(flags.size ?? refuse("Volume size must be specified"), "size"));
      const volume =
        app.volumes.find((volume) => volume.id === id) ?? refuse("failed to extend volume: volume not found");
      if (size <= volume.size_gb) refuse("failed to extend volume: new size must be greater than the current size");
      volume.size_gb = size;
      report(volume);
    },
  },
  "ips list": {
    flags: `${APP} j,json`,
    run: ({ flags, report }) => report(findApp(flags.app).ips),
  },
  "ips allocate-v6": {
    flags: APP,
    run: ({ flags }) => addAddress(findApp(flags.app), "v6"),
  },
  "ips allocate-v4": {
    flags: `${APP} shared y,yes`,
    run({ flags }) {
      const app = findApp(flags.app);
      const has = (type) => app.ips.some((address) => address.Type === type);
      if (!flags.shared && !flags.yes) refuse(`yes flag ${NO_TERMINAL}`);
      if (!flags.shared) addAddress(app, "v4");
      else if (has("v4")) refuse("the app already has a dedicated IPv4 address");
      else if (!has("shared_v4")) addAddress(app, "shared_v4");
    },
  },
  "secrets import": {
    flags: `${APP} stage`,
    run({ flags }) {
      const app = findApp(flags.app);
      const secrets = parseSecrets(readFileSync(0, "utf8"));
      const names = Object.keys(secrets);
      if (names.length === 0) refuse("requires at least one SECRET=VALUE pair");
      for (const name of names) if (!/^\w+$/.test(name)) refuse(`"${name}" is not a valid secret name`);
      Object.assign(app.secrets, secrets);
      print("Secrets have been staged, but not set on VMs.");
    },
  },
  deploy: {
    flags: `${APP} i,image= image-label= dockerfile= remote-only build-only push ha y,yes`,
    argCount: [0, 1],
    run: deploy,
  },
  "machine list": {
    flags: `${APP} j,json`,
    run: ({ flags, report }) => report(findApp(flags.app).machines),
  },
  "machine start": {
    flags: APP,
    argCount: [1, 1],
    run({ flags, args: [id] }) {
      findMachine(findApp(flags.app), id).state = "started";
      print(`${id} has been started`);
    },
  },
  "machine exec": {
    flags: `${APP} j,json timeout=`,
    argCount: [2, 2],
    run({ flags, args: [id, command] }) {
      if (findMachine(findApp(flags.app), id).state !== "started") {
        refuse(
          `could not exec command on machine ${id}: failed to exec on VM ${id}: failed_precondition: machine not running`,
        );
      }
      const result = runInMachine(command);
      if (flags.json) printJson(result);
      else output.push(result.stdout ?? "");
      if (result.exit_code && !state.execExitsZero)
        refuse(`command on machine ${id} exited with status ${result.exit_code}`);
    },
  },
  logs: {
    flags: `${APP} j,json n,no-tail`,
    run({ flags }) {
      for (const { id: instance, region } of findApp(flags.app).machines) {
        for (const message of state.logs ?? ["Machine started"]) {
          const meta = { Instance: instance, Region: region, Event: { Provider: "app" } };
          // Indented objects one after another: neither an array nor one to a line.
          if (flags.json) printJson({ level: "info", instance, message, region, timestamp: now(), meta });
          else print(`${now()} app[${instance}] ${region} [info]${message}`);
        }
      }
      if (!flags["no-tail"]) setInterval(() => {}, 60_000);
    },
  },
};

function run(argv) {
  const name =
    [argv[0], `${argv[0]} ${argv[1]}`].find((name) => Object.hasOwn(commands, name)) ??
    refuse(`unknown command "${argv.slice(0, 2).join(" ")}" for "flyctl"`);
  const command = commands[name];
  const { flags, args } = parseFlags(argv.slice(name.split(" ").length), command.flags);
  const [least, most] = command.argCount ?? [0, 0];
  if (args.length < least || args.length > most) refuse(`accepts ${most} arg(s), received ${args.length}`);
  if (state.signedOut) refuse("No access token available. Please login with 'flyctl auth login'");
  command.run({ flags, args, report: (value) => (flags.json ? printJson(value) : print("(a table for people)")) });
}

const argv = process.argv.slice(2);
state.calls.push(argv);
const failure = state.fail && --state.fail.at === 0 && state.fail;
if (failure) delete state.fail;
try {
  if (!failure || failure.after) run(argv);
  if (failure) refuse("made to fail");
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  console.error(`Error: ${failure ? "made to fail" : error.message}`);
  process.exitCode = 1;
}
// Renamed into place, so that a test never reads half of it.
writeFileSync(`${statePath}.${process.pid}`, JSON.stringify(state, null, 2));
renameSync(`${statePath}.${process.pid}`, statePath);
if (failure) process.exit();
process.stdout.write(output.join(""));
