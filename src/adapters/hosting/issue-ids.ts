// On GitHub, GitLab and Gitea an issue's id is `12`, or `owner/name#12` for one in another repository.
import type { Issue } from "../../ports/tracker.ts";
import type { Address } from "./address.ts";

export function issueId(home: Address, repo: string, number: number | string): string {
  return repo.toLowerCase() === home.repo.toLowerCase() ? String(number) : `${repo}#${number}`;
}

export function identifyIssue(home: Address, reference: string): string | undefined {
  const isOurs = reference.toLowerCase().startsWith(`${home.url.toLowerCase()}/`);
  const short = isOurs
    ? reference.slice(home.url.length + 1).replace(/(?:\/-)?\/(?:issues|work_items)\/(\d+)(?:[/?#].*)?$/, "#$1")
    : reference;
  const [, repo = home.repo, number] = /^(?:((?:[\w.-]+\/)+[\w.-]+)#|#)?0*([1-9]\d{0,14})$/.exec(short) ?? [];
  return number === undefined || repo.split("/").includes("..") ? undefined : issueId(home, repo, number);
}

export function splitId(home: Address, id: string): { repo: string; number: number } {
  const cut = id.lastIndexOf("#");
  return { repo: cut === -1 ? home.repo : id.slice(0, cut), number: Number(id.slice(cut + 1)) };
}

export function namesOf(home: Address, id: string): Pick<Issue, "id" | "name" | "mention" | "numbered"> {
  const { repo, number } = splitId(home, id);
  return repo === home.repo
    ? { id, name: id, mention: `Closes #${id}`, numbered: { repository: repo, number } }
    : { id, name: `${repo.slice(repo.lastIndexOf("/") + 1)}-${number}`, mention: `Closes ${id}` };
}
