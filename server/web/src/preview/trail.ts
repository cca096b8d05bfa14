// The preview's own history. See page/history.ts for why the browser's is not used.

const MAX_ROUTES = 100;

export interface Trail {
  routes: string[];
  index: number;
  /** Where the page has said that it is going, as a new entry. */
  pushing?: string;
}

export const startTrail = (route: string): Trail => ({ routes: [route], index: 0 });

export const routeOf = ({ routes, index }: Trail) => routes[index] ?? "/";

export function push(trail: Trail, route: string): Trail {
  const routes = [...trail.routes.slice(0, trail.index + 1), route].slice(-MAX_ROUTES);
  return { routes, index: routes.length - 1 };
}

/** The page is now at `route`. Unannounced, that is a redirect or a replacement. */
export function arrive(trail: Trail, route: string): Trail {
  if (route === routeOf(trail)) return trail;
  return trail.pushing ? push(trail, route) : { ...trail, routes: trail.routes.with(trail.index, route) };
}

export const canTraverse = ({ routes, index }: Trail, by: number) => by !== 0 && routes[index + by] !== undefined;

export const traverse = (trail: Trail, by: number): Trail =>
  canTraverse(trail, by) ? { ...trail, index: trail.index + by, pushing: undefined } : trail;
