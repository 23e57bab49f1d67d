// One line about the last action. It outlives the row or the form that sent it.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";

const SAID = "gantry-said";

export const say = (text: string): void => void dispatchEvent(new CustomEvent(SAID, { detail: { text } }));

export function Toast(): VNode {
  const [said, setSaid] = useState<{ text: string }>();
  useEffect(() => addEventListener(SAID, (event) => setSaid((event as CustomEvent<{ text: string }>).detail)), []);
  useEffect(() => {
    const timer = setTimeout(() => setSaid(undefined), 4000 + 40 * (said?.text.length ?? 0));
    return () => clearTimeout(timer);
  }, [said]);
  return <div role="status">{said && <p class="toast">{said.text}</p>}</div>;
}
