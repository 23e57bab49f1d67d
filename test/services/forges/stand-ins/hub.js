// What a stand-in forge holds, and what people do there. Each service's routes show it in that service's form.
import { createHash, randomUUID } from "node:crypto";

export const USERS = {
  bot: { id: 1, writes: true },
  maintainer: { id: 2, writes: true },
  outsider: { id: 3, writes: false },
};

export const hexOf = (id) => id.replaceAll("-", "");
export const digitsOf = (id) => String(Number.parseInt(id.slice(-12), 16));

export class Hub {
  issues = new Map();
  pulls = new Map();
  checks = [];
  reruns = [];
  files = new Map();
  /** The checks that the base branch requires. */
  required = [];
  /** Who has the repository now. It was made as team/shop. */
  owner = "team";
  #last = 0;
  #time = 0;

  /** Whole runs replace these, to read a real repository and to play its CI. */
  headOf = (branch) => createHash("sha1").update(branch).digest("hex");
  onRerun = () => undefined;
  onDraftChange = () => undefined;
  onEdit = () => undefined;

  nextId() {
    return (this.#last += 1);
  }

  now() {
    return new Date((this.#time = Math.max(this.#time + 1, Date.now()))).toISOString();
  }

  note(by, text, more) {
    return { id: this.nextId(), by, text, at: this.now(), ...more };
  }

  branch(name) {
    return this.headOf(name);
  }

  openIssue({ title = "Division", text = "", by = "outsider", ...more } = {}) {
    const number = this.nextId();
    const lists = { labels: [], comments: [], events: [], blockedBy: [] };
    this.issues.set(number, { number, title, text, by, open: true, at: this.now(), state: "To Do", ...lists, ...more });
    return number;
  }

  openPull(fields) {
    const same = ({ branch, fork, state }) => state === "open" && branch === fields.branch && fork === fields.fork;
    if ([...this.pulls.values()].some(same)) return undefined;
    const pull = { number: this.nextId(), state: "open", comments: [], reviews: [], discussions: [], ...fields };
    this.pulls.set(pull.number, pull);
    return pull;
  }

  setDraft(pull, draft) {
    if (pull.draft === draft) return;
    pull.draft = draft;
    this.onDraftChange(pull);
  }

  say(by, number, text) {
    (this.issues.get(number) ?? this.pulls.get(number)).comments.push(this.note(by, text));
  }

  store(name, bytes) {
    const id = randomUUID();
    this.files.set(id, { name, bytes });
    return id;
  }

  /** Returns the link that a person would get. */
  upload(number, name, bytes) {
    const url = this.linkTo(this.store(name, bytes), name);
    (this.issues.get(number).uploads ??= []).push({ name, url });
    return url;
  }

  /** The file whose id, in any service's form, is part of `text`. */
  fileIn(text) {
    return [...this.files].find(([id]) => [id, hexOf(id), digitsOf(id)].some((each) => text.includes(each)))?.[1].bytes;
  }

  require(names) {
    this.required = names;
  }

  transfer(owner) {
    this.owner = owner;
  }

  label(by, number, label) {
    const issue = this.issues.get(number);
    issue.labels = [...new Set([...issue.labels, label])];
    issue.events.push(this.note(by, "", { label }));
  }

  edit(number, text) {
    const issue = this.issues.get(number);
    issue.text = text;
    issue.events.push(this.note(issue.by, text));
  }

  close(number) {
    Object.assign(this.issues.get(number), { open: false, state: "Done" });
  }

  block(number, other) {
    this.issues.get(number).blockedBy.push(other);
  }

  end(number, state) {
    this.pulls.get(number).state = state;
  }

  review(by, number, { verdict, text = "", file, line, comment }) {
    const pull = this.pulls.get(number);
    if (verdict) pull.reviews.push(this.note(by, text, { verdict }));
    if (!file) return;
    const first = this.note(by, comment);
    pull.discussions.push({ id: first.id, file, line, resolved: false, notes: [first] });
  }

  /** Each reviewer's newest verdict. */
  verdicts(pull) {
    return [...new Map(pull.reviews.map((review) => [review.by, review])).values()];
  }

  /** With a `log` it is a job of the forge's own CI, and otherwise a status from outside. Jobs with one `run` ran together. */
  setCheck(sha, name, state, more = {}) {
    const check = { id: this.nextId(), sha, name, state, ...more };
    const isSame = (each) => each.sha === sha && each.name === name && each.run === check.run;
    this.checks = [...this.checks.filter((each) => !isSame(each)), check];
    return check;
  }

  jobsOn(sha) {
    return this.checks.filter((check) => check.sha === sha && check.log !== undefined);
  }

  statusesOn(sha) {
    return this.checks.filter((check) => check.sha === sha && check.log === undefined);
  }

  check(id) {
    return this.checks.find((check) => check.id === Number(id));
  }

  rerun(check) {
    this.reruns.push(check.name);
    this.onRerun(this.setCheck(check.sha, check.name, "pending", { log: "", run: check.run }));
  }

  /** Any comment, by its id. */
  comment(id) {
    const all = [...this.issues.values(), ...this.pulls.values()].flatMap(({ comments }) => comments);
    return all.find((each) => each.id === Number(id));
  }
}

export const keyOf = (table, value) => Object.keys(table).find((key) => table[key] === value);
