// The four model APIs that the agent programs speak, as far as a scripted reply needs them.
// Every reply costs 123 tokens in, 3 of them cached, and 10 out.
const named = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
const plain = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
const textsOf = (content) => (typeof content === "string" ? [content] : (content ?? []).map(({ text }) => text ?? ""));

const chat = {
  prompts: ({ messages }) => messages.flatMap(({ role, content }) => (role === "user" ? textsOf(content) : [])),
  replied: ({ messages }) => messages.filter(({ role }) => role === "assistant").length,
};

const anthropic = {
  ...chat,
  path: /\/v1\/messages$/,
  stream({ tool, input, text }, id, model) {
    const usage = { input_tokens: 100, cache_creation_input_tokens: 20, cache_read_input_tokens: 3, output_tokens: 1 };
    const [block, delta] = tool
      ? [
          { type: "tool_use", id: `toolu_${id}`, name: tool, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text },
        ];
    return named([
      {
        type: "message_start",
        message: { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage },
      },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage: { output_tokens: 10 } },
      { type: "message_stop" },
    ]);
  },
};

const completions = {
  ...chat,
  path: /\/chat\/completions$/,
  stream({ tool, input, text }, id, model) {
    const chunk = { id: `chat_${id}`, object: "chat.completion.chunk", created: 1, model };
    const call = {
      index: 0,
      id: `call_${id}`,
      type: "function",
      function: { name: tool, arguments: JSON.stringify(input) },
    };
    const delta = { role: "assistant", ...(tool ? { tool_calls: [call] } : { content: text }) };
    const usage = {
      prompt_tokens: 123,
      completion_tokens: 10,
      total_tokens: 133,
      prompt_tokens_details: { cached_tokens: 3 },
    };
    const last = { index: 0, delta: {}, finish_reason: tool ? "tool_calls" : "stop" };
    return `${plain([
      { ...chunk, choices: [{ index: 0, delta, finish_reason: null }] },
      { ...chunk, choices: [last], usage },
    ])}data: [DONE]\n\n`;
  },
};

const responses = {
  path: /\/responses$/,
  prompts: ({ input }) => chat.prompts({ messages: input }),
  replied: ({ input }) => input.filter(({ role, type }) => role === "assistant" || type === "function_call").length,
  stream({ tool, input, text }, id) {
    const item = tool
      ? { type: "function_call", call_id: `call_${id}`, name: tool, arguments: JSON.stringify(input) }
      : { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text }] };
    const usage = {
      input_tokens: 123,
      input_tokens_details: { cached_tokens: 3 },
      output_tokens: 10,
      total_tokens: 133,
    };
    return named([
      { type: "response.created", response: { id: `resp_${id}` } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: `resp_${id}`, usage } },
    ]);
  },
};

const gemini = {
  path: /:streamGenerateContent$/,
  prompts: ({ contents }) => contents.flatMap(({ role, parts }) => (role === "user" ? textsOf(parts) : [])),
  replied: ({ contents }) => contents.filter(({ role }) => role === "model").length,
  stream({ tool, input, text }) {
    const parts = [tool ? { functionCall: { name: tool, args: input } } : { text }];
    const usageMetadata = {
      promptTokenCount: 123,
      cachedContentTokenCount: 3,
      candidatesTokenCount: 10,
      totalTokenCount: 133,
    };
    return plain([{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata }]);
  },
};

export const WIRE_FORMATS = [anthropic, completions, responses, gemini];
