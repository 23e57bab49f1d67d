// The first process in a test's own namespaces: serves a small internet, and runs one shell script in it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";

const [top, script] = process.argv.slice(2);
const SITE = "192.0.2.1";
const INTRANET = "192.0.2.2";
const names = ["allowed", "refused", "registry", "db", "company"].map((name) => `${name}.test`);
fs.writeFileSync(`${top}/hosts`, `127.0.0.1 localhost rebound.test\n${SITE} ${names.join(" ")}\n`);
const commands = ["ip link set lo up", ...[SITE, INTRANET].map((address) => `ip address add ${address}/32 dev lo`)];
execFileSync("sh", ["-ec", [...commands, 'mount --bind "$0/hosts" /etc/hosts'].join("\n"), top], {
  env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` },
});

const note = (line) => fs.appendFileSync(`${top}/requests`, `${line}\n`);

function site({ headers, url }, response) {
  note(`${headers.host}${url}`);
  if (url === "/redirect") response.writeHead(302, { location: "http://refused.test:8080/" }).end();
  else response.end("ok");
}

/** Serves the files of `registry/` to whoever has the token. */
function registry({ headers, url }, response) {
  const file = `${top}/registry/${url.slice(1)}`;
  if (headers.authorization !== "Bearer dummy-token") response.writeHead(401).end("{}");
  else if (fs.existsSync(file)) response.writeHead(200, { "cache-control": "max-age=300" }).end(fs.readFileSync(file));
  else response.writeHead(404).end("{}");
}

/** A company's proxy, which wants a password, and alone knows where `inner.test` is. */
const hasPassword = ({ headers }) => headers["proxy-authorization"] === `Basic ${btoa("user:dummy-password")}`;
const company = http
  .createServer((request, response) => {
    note(`company ${request.url}`);
    response.writeHead(hasPassword(request) ? 200 : 407).end("ok");
  })
  .on("connect", (request, client) => {
    note(`company ${request.url}`);
    if (!hasPassword(request)) return client.end("HTTP/1.1 407 No\r\n\r\n");
    client.on("error", () => undefined).write("HTTP/1.1 200 OK\r\n\r\n");
    client.pipe(net.connect(8080, INTRANET)).pipe(client);
  });

const servers = [
  http.createServer(site).listen(8080),
  http.createServer(registry).listen(4873, SITE),
  net.createServer((socket) => socket.on("error", () => undefined).end("hello")).listen(5432, SITE),
  company.listen(3128, SITE),
];
await Promise.all(servers.map((server) => once(server, "listening")));
const [code] = await once(spawn("sh", ["-c", script], { stdio: "inherit" }), "exit");
process.exit(code);
