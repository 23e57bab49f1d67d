import { ancestorsOf, childrenOf, contains, field, type Node } from "../../toolchains/syntax/nodes.ts";

// Code in which a fault tells nothing, since nobody would write a test for it.

const LOGGING =
  /^(?:await )?(?:(?:this|self|\$this|super)(?:\.|->)|[@$]|\w+\.(?=_?log))?(?:console\b|_?log(?:ger|ging|rus|f)?\b|slog\b|tracing::|warnings\.|\w*[lL]ogger\b|(?:debug|trace|info|warn|e?print(?:ln|f)?|dbg)!? ?\(|warn |puts |error_log\(|fmt\.Print|System\.(?:out|err)\.|Console\.Write|(?:Debug|Trace)\.|std::c(?:err|log)\b|process\.emitWarning|metrics\b|span\.)/i;
/** Waiting, tidying up and making room change how well code runs, and not what it gives. */
const HOUSEKEEPING =
  /^(?:await |defer )?(?:[\w.:>$-]*(?:\.|::|->))?(?:sleep|close|dispose|unref|clear(?:Timeout|Interval)|reserve|grow|shrink_to_fit|with_capacity|make|captureStackTrace|(?:debug_)?assert\w*)!?\(/i;
const CALL = /^(?:call|call_expression|invocation_expression|method_invocation|macro_invocation|\w+_call_expression)$/;
/** A loop's bounds, an error's wording, and what only a compiler or a type checker reads. */
const ARID_PART =
  /^(?:for_clause|type|type_\w+|\w+_type|interface_declaration|ambient_declaration|assert_statement|decorator|attribute_item|annotation|preproc_(?:def|function_def|call)|defer_statement)$/;
const RAISES = /^(?:throw|raise)_(?:statement|expression)$/;
const MAKES_ERROR = /^(?:fmt\.Errorf|errors\.(?:New|Wrapf?)|panic!?|bail!|anyhow!|Err)\(/;
/** Conditions that are about where the code runs, or that only pass an error on. */
const ARID_CONDITION =
  /^\(?(?:\w*[eE]rr(?:or)? != nil|__name__ ==.*|(?:\w+\.)?TYPE_CHECKING|require\.main ===.*|sys\.(?:version_info|platform)\b.*|process\.platform\b.*|runtime\.GOOS\b.*)\)?$/;

const isAridCall = ({ text }: Node): boolean => [LOGGING, HOUSEKEEPING].some((each) => each.test(text.slice(0, 200)));

/** A branch that does nothing but log. */
function onlyLogs(branch: Node): boolean {
  const body = field(branch, "consequence") ?? field(branch, "body");
  const statements = body && /block|compound|^then$/.test(body.type) ? childrenOf(body) : body ? [body] : [];
  return statements.length > 0 && !field(branch, "alternative") && statements.every(isAridCall);
}

export function isArid(node: Node): boolean {
  return [node, ...ancestorsOf(node)].some((each) => {
    if (ARID_PART.test(each.type) || (each.id !== node.id && RAISES.test(each.type))) return true;
    if (CALL.test(each.type) || each.type === "expression_statement") return isAridCall(each);
    if (each.type === "for_statement") return each.id !== node.id && !contains(field(each, "body"), node);
    if (!/^(?:if|unless)(?:_statement|_expression|_modifier)?$/.test(each.type)) return false;
    const isOwn = !contains(field(each, "alternative"), node);
    return isOwn && (ARID_CONDITION.test(field(each, "condition")?.text ?? "") || onlyLogs(each));
  });
}

/** For a string: whether it is the message of an error. */
export const isErrorWording = (text: Node): boolean =>
  ancestorsOf(text).some((each) => RAISES.test(each.type) || (CALL.test(each.type) && MAKES_ERROR.test(each.text)));

const OWN_VERSION = /^(?:\w+ )*_*version_*\b[^=]*= *["'][^"']*["'];?$/i;

/** The same for a line of a language that gantry cannot parse, and for the lines of a hunk. */
export const isAridLine = (line: string): boolean =>
  /^(?:\/\/|#(?!if|else|endif|define)|--|;|\/?\*|<!--|\W*$)|^(?:import|from|use|using|require|package|#include)\b|\brequire\(|\bfrom ["']/.test(
    line.trim(),
  ) || [LOGGING, OWN_VERSION].some((each) => each.test(line.trim()));
