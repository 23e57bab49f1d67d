import * as z from "zod";

export const PROTOCOLS = ["http/protobuf", "http/json"] as const;

/** The keys that say where traces go. They are read from the checkout, and never from a record. */
export const telemetryKeys = {
  telemetry: z
    .strictObject({
      endpoint: z
        .url({ protocol: /^https?$/, error: "expected an address such as http://localhost:4318" })
        .refine(
          (url) => !/^[^/]*\/\/[^/]*@/.test(url),
          "put credentials in OTEL_EXPORTER_OTLP_HEADERS, not in this file",
        )
        .optional()
        .describe("An OTLP/HTTP collector, such as http://localhost:4318. With none, no trace is made."),
      protocol: z.enum(PROTOCOLS).optional().describe("How spans are encoded. Default: http/protobuf."),
    })
    .optional()
    .describe("Where OpenTelemetry traces go. The OTEL_EXPORTER_OTLP_ variables come first."),
};
