import { render } from "preact";
import { App } from "./app.tsx";
import { adoptToken, awaitToken } from "./lib/client.ts";
import { listenToKeys } from "./lib/keys.ts";
import { applyTheme } from "./lib/theme.ts";

applyTheme();
if (document.body.id === "locked") awaitToken();
else {
  adoptToken();
  listenToKeys();
  render(<App />, document.body.appendChild(document.createElement("div")));
}
