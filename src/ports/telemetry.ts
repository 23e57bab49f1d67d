export interface Span {
  traceId: string;
  spanId: string;
  parentId?: string;
  name: string;
  /** Milliseconds since 1970. */
  start: number;
  end: number;
  attributes: Record<string, string | number | boolean | undefined>;
  failed: boolean;
}

export interface Collector {
  url: string;
  protocol: "http/protobuf" | "http/json";
}

export interface Telemetry {
  /** Resolves once the collector has accepted these finished spans. */
  send(collector: Collector, spans: readonly Span[]): Promise<void>;
}
