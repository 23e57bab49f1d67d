import { render } from "preact";
import { App } from "./app.tsx";
import { adoptToken } from "./lib/client.ts";
import { listenToKeys } from "./lib/keys.ts";
import { applyTheme } from "./lib/theme.ts";

adoptToken();
applyTheme();
listenToKeys();
render(<App />, document.body.appendChild(document.createElement("div")));
