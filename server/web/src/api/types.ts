import type { components } from "./schema.d.ts";

type Schemas = components["schemas"];

export type Agent = Schemas["Agent"];
export type Changes = Schemas["Changes"];
export type Chat = Schemas["Chat"];
export type ChatDetail = Schemas["ChatDetail"];
export type ChatState = Schemas["ChatState"];
export type Diff = Schemas["Diff"];
export type Edit = Schemas["Edit"];
export type FileDiff = Schemas["FileDiff"];
export type LogEvent = Schemas["Numbered"];
export type Mode = Schemas["Mode"];
export type NewMessage = Schemas["NewMessage"];
export type PermissionOption = Schemas["PermissionOption"];
export type PlanEntry = Schemas["PlanEntry"];
export type Project = Schemas["Project"];
export type ProjectSettings = Schemas["ProjectSettings"];
export type ServerState = Schemas["ServerState"];
export type User = Schemas["User"];
export type WorkerState = Schemas["WorkerState"];

export type EventOf<Type extends LogEvent["type"]> = Extract<LogEvent, { type: Type }>;
