// The proxy of a job that may outlive its supervisor. It reads its plan, which may hold a password, from its input.
import fs from "node:fs";
import { type ProxyPlan, serveProxy } from "../workspace/network/proxy.ts";

void serveProxy(JSON.parse(fs.readFileSync(0, "utf8")) as ProxyPlan).then(() => fs.writeSync(1, "ready\n"));
