import { api, unwrap } from "../api/client.ts";
import type { NewGitCredential } from "../api/types.ts";

const PATH = "/api/v1/git-credentials";

export const fetchCredentials = () => unwrap(api.GET(PATH));

export const addCredential = (body: NewGitCredential) => unwrap(api.POST(PATH, { body }));

export const removeCredential = (id: string) => unwrap(api.DELETE(`${PATH}/{id}`, { params: { path: { id } } }));
