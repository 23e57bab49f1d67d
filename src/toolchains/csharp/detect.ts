import { shellWord } from "../../system/text.ts";
import type { Stack } from "../detection.ts";

export const stack: Stack = {
  name: "dotnet",
  manifest: /\.(?:slnx?|csproj)$/,
  typicalTests: ["A.Tests/a.cs"],
  detect(folder) {
    const own = folder.files().filter((file) => !file.includes("/"));
    const solution = own.find((file) => /\.slnx?$/.test(file));
    const project =
      solution ??
      own.find((file) =>
        /Microsoft\.NET\.Test\.Sdk|MSTest\.Sdk/.test(file.endsWith(".csproj") ? folder.text(file) : ""),
      );
    return {
      tool: "dotnet",
      cwd: folder.path,
      checks: { unit: project && `dotnet test ${shellWord(project)}` },
      coversSubfolders: solution !== undefined,
    };
  },
};
