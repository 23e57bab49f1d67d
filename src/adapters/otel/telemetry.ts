import { ROOT_CONTEXT, SpanStatusCode, trace, TraceFlags } from "@opentelemetry/api";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
  type ReadableSpan,
} from "@opentelemetry/sdk-trace-base";
import type { Span, Telemetry } from "../../ports/telemetry.ts";

/** The SDK's spans for finished work, under the ids that they were given. Its sampler may drop some. */
async function recorded(spans: readonly Span[], version: string): Promise<ReadableSpan[]> {
  const ids = { traceId: "", spanId: "" };
  const finished = new InMemorySpanExporter();
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ "service.name": "gantry", "service.version": version }))
      .merge(detectResources({ detectors: [envDetector] })),
    idGenerator: { generateTraceId: () => ids.traceId, generateSpanId: () => ids.spanId },
    spanProcessors: [new SimpleSpanProcessor(finished)],
  });
  const tracer = provider.getTracer("gantry", version);
  for (const { traceId, spanId, parentId, name, start, end, attributes, failed } of spans) {
    Object.assign(ids, { traceId, spanId });
    const parent =
      parentId === undefined
        ? ROOT_CONTEXT
        : trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId: parentId, traceFlags: TraceFlags.SAMPLED });
    const span = tracer.startSpan(name, { startTime: new Date(start), attributes }, parent);
    if (failed) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(new Date(end));
  }
  await provider.forceFlush();
  return finished.getFinishedSpans();
}

export const openTelemetry = (version: string): Telemetry => ({
  async send({ url, protocol }, spans) {
    const batch = await recorded(spans, version);
    if (batch.length === 0) return;
    // Headers, certificates, compression and the timeout come from the standard OTEL_EXPORTER_OTLP_ variables.
    const exporter = protocol === "http/json" ? new JsonExporter({ url }) : new ProtobufExporter({ url });
    try {
      await new Promise<void>((resolve, reject) => {
        exporter.export(batch, ({ code, error }) =>
          code.valueOf() === 0 ? resolve() : reject(error ?? new Error("it refused them")),
        );
      });
    } finally {
      await exporter.shutdown();
    }
  },
});
