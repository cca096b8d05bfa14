import { type CSSProperties, useCallback, useState } from "react";
import { useOpenChat } from "../chat/openChat.ts";
import { useRefetched } from "../chat/useRefetched.ts";
import { Problem } from "../ui/Problem.tsx";
import { useStore } from "../ui/store.ts";
import { chosenDevice, DEVICES } from "./devices.tsx";
import { useLink, usePage } from "./link.ts";
import { fetchTicket } from "./requests.ts";

/** All that an ordinary page may do, except navigate the app's own window. */
const SANDBOX =
  "allow-scripts allow-same-origin allow-forms allow-modals allow-popups allow-downloads allow-pointer-lock";
const MARGIN = 12;
const LABEL_HEIGHT = 24;

/** Loads the page once, at the route that it last had. `label` names what is outlined. */
export function Frame({ label }: { label: string }) {
  const link = useLink();
  const fetchEntry = useCallback((id: string) => fetchTicket(id, link.route()), [link]);
  const entry = useRefetched(fetchEntry, useOpenChat().id, 0);
  const device = useStore(chosenDevice);
  const width = DEVICES.find(({ value }) => value === device)?.width;

  const [room, setRoom] = useState(Infinity);
  const measure = useCallback((stage: HTMLDivElement) => {
    const observer = new ResizeObserver(() => stage.clientWidth > 0 && setRoom(stage.clientWidth - 2 * MARGIN));
    observer.observe(stage);
    return () => observer.disconnect();
  }, []);
  const scale = width ? Math.min(1, room / width) : 1;

  const style = width ? ({ "--width": `${width}px`, "--scale": scale } as CSSProperties) : undefined;
  return (
    <div className="preview-stage" ref={measure} data-sized={Boolean(width)} style={style}>
      <Problem error={entry.error} />
      <div className="preview-device">
        {entry.data && <iframe ref={link.attach} title="Preview" src={entry.data} sandbox={SANDBOX} />}
        <Outlines scale={scale} label={label} />
      </div>
      {width && (
        <p className="preview-size">
          {width} px{scale < 1 && ` · ${Math.round(scale * 100)}%`}
        </p>
      )}
    </div>
  );
}

function Outlines({ scale, label }: { scale: number; label: string }) {
  return (
    <div className="outlines" aria-hidden>
      {usePage("outline")?.boxes.map((box, index) => {
        const [left = 0, top = 0, width, height] = box.map((side) => side * scale);
        const labelAt = { left: Math.max(-left, -3), top: Math.max(-top, -LABEL_HEIGHT) };
        return (
          <div key={index} className="outline" style={{ left, top, width, height }}>
            {label && <span style={labelAt}>{label}</span>}
          </div>
        );
      })}
    </div>
  );
}
