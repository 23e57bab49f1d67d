import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { ticketFiles } from "../../src/adapters/local/ticket-files.ts";

const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-tracker-"));
afterAll(() => fs.rmSync(cwd, { recursive: true }));
fs.mkdirSync(path.join(cwd, "tickets"));
for (const [name, content] of Object.entries({
  "Big Cart v1.2.md": "\ufeff# Cart\r\n\r\nAC-1: adds up\r\n",
  "discount.md": " \n",
  "42.md": Buffer.from("# Cart", "utf16le"),
})) {
  fs.writeFileSync(path.join(cwd, "tickets", name), content);
}

const open = async (reference) => ticketFiles.read(ticketFiles.locate(reference, cwd));

test("a file is a ticket named after it, and text() gives its body", async () => {
  const { ticket } = await open("tickets/Big Cart v1.2.md");
  expect(ticket).toEqual({
    id: "Big Cart v1.2",
    title: "Cart",
    body: "# Cart\n\nAC-1: adds up\n",
    criteria: [{ id: "AC-1", text: "adds up" }],
    source: path.join(cwd, "tickets/Big Cart v1.2.md"),
  });
  expect(await ticketFiles.text(ticket.source)).toBe(ticket.body);
});

test("a ticket that is gone has no text", async () => {
  expect(await ticketFiles.text(path.join(cwd, "gone.md"))).toBeUndefined();
  expect(await ticketFiles.text(cwd)).toBeUndefined();
  await expect(ticketFiles.read(path.join(cwd, "gone.md"))).rejects.toThrow("is gone");
});

test.each([
  ["tickets/dicsount.md", /no ticket tickets\/dicsount.md.*did you mean tickets\/discount.md/],
  ["discount", /did you mean tickets\/discount.md/],
  ["42", /did you mean tickets\/42.md/],
  ["fix the bug", /give it as --text 'fix the bug'/],
  ["43", /knows of no tracker here/],
  ["SHOP-7", /knows of no tracker here/],
  ["https://example.com/shop/issues/7", /knows of no tracker here/],
  ["elsewhere/login.md", /elsewhere\/login.md does not exist/],
  ["tickets", /is a folder.*such as tickets\/42.md/],
  ["tickets/discount.md", /is empty/],
  ["tickets/42.md", /not UTF-8/],
  ["/dev/null", /not a regular file/],
  ["x".repeat(300), /cannot be read/],
])("refusal %#", async (reference, message) => {
  const error = await open(reference).catch((thrown) => thrown);
  expect(`${error.message} ${error.why} ${error.fix}`).toMatch(message);
});
