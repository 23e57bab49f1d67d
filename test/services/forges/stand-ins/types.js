// Holds an exchange against the TypeScript types of a service's client library. Any field may be left out.
import path from "node:path";
import ts from "typescript";
import { DESCRIPTIONS } from "../install.mjs";

/** `modules` names the declaration files. `undescribed` matches fields that the service documents and the types lack. */
export function typeMisfits(modules, { camelCase = false, undescribed = /$^/ } = {}) {
  let checker, types;
  function load() {
    const files = modules.map((each) => path.join(DESCRIPTIONS, "node_modules", each));
    const program = ts.createProgram(files, {
      strictNullChecks: true,
      lib: ["lib.es5.d.ts"],
      types: [],
      moduleResolution: ts.ModuleResolutionKind.Bundler,
      module: ts.ModuleKind.ESNext,
    });
    checker = program.getTypeChecker();
    const exported = files.flatMap((file) =>
      checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file))),
    );
    types = new Map(exported.reverse().map((symbol) => [symbol.name, symbol]));
  }

  function misfitsOf(value, type, at, rename) {
    if (value === undefined || value === null || type.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown)) return [];
    if (type.isUnion()) {
      const choices = type.types.map((each) => misfitsOf(value, each, at, rename));
      return choices.find((each) => each.length === 0) ?? choices.at(-1);
    }
    const wrong = [`${at} cannot be ${JSON.stringify(value).slice(0, 40)}`];
    // On the wire, Azure's enums are their members' names.
    if (type.flags & ts.TypeFlags.EnumLiteral && typeof value === "string")
      return type.symbol.name.toLowerCase() === String(value).toLowerCase() ? [] : wrong;
    if (type.isLiteral()) return type.value === value ? [] : wrong;
    if (type.symbol?.name === "Date") return Number.isNaN(Date.parse(value)) ? wrong : [];
    const flags = { string: ts.TypeFlags.String, number: ts.TypeFlags.Number, boolean: ts.TypeFlags.BooleanLike }[
      typeof value
    ];
    if (flags) return type.flags & flags ? [] : wrong;
    if (
      !(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection)) ||
      Array.isArray(value) !== checker.isArrayType(type)
    )
      return wrong;
    if (Array.isArray(value))
      return value.flatMap((item) => misfitsOf(item, checker.getTypeArguments(type)[0], `${at}[]`, rename));
    return Object.entries(value).flatMap(([key, item]) => {
      const property = type.getProperty(rename(key));
      if (item === undefined || undescribed.test(key)) return [];
      if (property) return misfitsOf(item, checker.getTypeOfSymbol(property), `${at}.${key}`, rename);
      return type.getProperties().length === 0 ? [] : [`${at}.${key} is not described`];
    });
  }

  function against(name, value, at, rename = (key) => key) {
    if (name === undefined) return [];
    if (!types) load();
    const symbol = types.get(name);
    const type = checker.getDeclaredTypeOfSymbol(
      symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
    );
    return [value].flat().flatMap((each) => misfitsOf(each, type, at, rename));
  }

  const camel = (key) => (camelCase ? key.replace(/_(\w)/g, (_, letter) => letter.toUpperCase()) : key);
  return ({ route, query, body, reply }) => {
    const typed = Object.entries(query).map(([key, value]) => [
      key,
      /^\d+$/.test(value) && /max|start|page/i.test(key) && !/token/i.test(key) ? Number(value) : value,
    ]);
    return [
      ...against(route.takes, body, "request", camel),
      ...against(route.asks, Object.fromEntries(typed), "query", camel),
      ...against(route.gives, reply?.value ?? reply, "reply"),
    ];
  };
}
