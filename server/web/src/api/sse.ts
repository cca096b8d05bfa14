import { createParser } from "eventsource-parser";

/** Reads server-sent events to the end. `onBytes` hears heartbeats too. An event that was cut short is dropped. */
export async function readSse(body: ReadableStream<Uint8Array>, onData: (data: string) => void, onBytes: () => void) {
  const parser = createParser({ onEvent: (event) => onData(event.data) });
  const decoder = new TextDecoder();
  const reader = body.getReader();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    onBytes();
    parser.feed(decoder.decode(chunk.value, { stream: true }));
  }
}
