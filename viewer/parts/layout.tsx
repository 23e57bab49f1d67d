import type { ComponentChildren, VNode } from "preact";

export function Section({
  title,
  note,
  children,
}: {
  title: string;
  note?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  return (
    <section>
      <div class="section-head">
        <h2>{title}</h2>
        {note !== undefined && <span class="muted">{note}</span>}
      </div>
      {children}
    </section>
  );
}

export interface Tab {
  href: string;
  label: string;
  current: boolean;
  count?: number;
}

export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }): VNode {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(({ href, label, current, count }) => (
        <a key={href} href={href} aria-current={current ? "page" : undefined}>
          {label}
          {count ? <span class="count">{count}</span> : null}
        </a>
      ))}
    </nav>
  );
}

export function Tiles({ figures }: { figures: Record<string, string> }): VNode {
  return (
    <dl class="tiles">
      {Object.entries(figures).map(([name, value]) => (
        <div class="card" key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A wide table scrolls, also from the keyboard. */
export function Table({
  label,
  head,
  children,
}: {
  label: string;
  head: string[];
  children: ComponentChildren;
}): VNode {
  return (
    <div class="card scroll" tabIndex={0} role="group" aria-label={label}>
      <table>
        <thead>
          <tr>
            {head.map((name) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function Bar({
  value,
  max,
  label,
  tone = "busy",
}: {
  value: number | null;
  max: number;
  label: string;
  tone?: string;
}): VNode {
  return (
    <span class={`bar ${tone}`}>
      <span class="figure">{label}</span>
      <span class="track">
        <span style={{ width: `${max > 0 ? (100 * (value ?? 0)) / max : 0}%` }} />
      </span>
    </span>
  );
}

export function Output({ text }: { text: string }): VNode {
  return (
    <pre class="output" tabIndex={0}>
      {text}
    </pre>
  );
}

/** One line of prose, in which only backticks mean anything. */
export function Inline({ text }: { text: string }): VNode {
  return (
    <>{text.split(/`([^`]+)`/).map((piece, index) => (index % 2 === 1 ? <code key={index}>{piece}</code> : piece))}</>
  );
}

/** What an agent or gantry says: prose, with its fenced blocks as they are. */
export function Said({ text }: { text: string }): VNode {
  const pieces = text.split(/^[ \t]*```.*\n([^]*?)\n[ \t]*```[ \t]*$/m);
  return (
    <>
      {pieces.map((piece, index) =>
        index % 2 === 1 ? (
          <Output key={index} text={piece} />
        ) : (
          piece.trim() !== "" && (
            <p key={index} class="said">
              <Inline text={piece.trim()} />
            </p>
          )
        ),
      )}
    </>
  );
}
