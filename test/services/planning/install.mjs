export { installGitea as install } from "../forges/install.mjs";
